/*
 * What a program allocated and freed, whatever the file's format. A reader gives the builder a
 * struct memory_event for each allocation and each free. The profile then has heaps, each with its
 * allocations and a counter of the bytes that are live.
 */
#pragma once

#include "trace/counter.h"

/* Managed memory moves between the host and the GPUs, so it counts as neither's. */
enum heap_kind { HEAP_GPU, HEAP_MANAGED, HEAP_PINNED, HEAP_KINDS };

/* As in output: "gpu", "managed" and "pinned". */
const char *heap_kind_key(enum heap_kind kind);

/* These stand for an allocation before the capture, and for a free that is not in it. */
#define BEFORE_CAPTURE_NS (-TIME_LIMIT_NS)
#define NEVER_FREED_NS INT64_MAX

struct allocation {
    struct span life; /* on the file's own clock; it is no longer live at its end */
    int64_t bytes;
    int64_t address;
    uint32_t pid;    /* or NONE */
    uint32_t thread; /* that made it, or NONE */
    uint32_t call;   /* the event id of the call that made it, or NONE */
    uint32_t range;  /* the same of the innermost range around that */
};

/* One kind of memory of one GPU, over all processes; or one process's pinned memory. */
struct heap {
    uint32_t kind;       /* enum heap_kind */
    uint32_t gpu_number; /* NONE for pinned memory */
    uint32_t gpu;        /* an index; NONE for pinned memory, and for a GPU that did no work */
    uint32_t pid;        /* of the first process to use it, or NONE */
    uint32_t process;    /* its index; NONE where it has no event */
    struct index_range allocations; /* in the profile's, by start */
    uint32_t stray_frees;           /* of an address that was already freed; they are left out */
    int64_t earlier_bytes;          /* freed in the capture, but allocated before it */
    int64_t first_bytes;            /* all that was live at the start; negative where unknown */
};

/*
 * The bytes that are live from each moment on at which that changes. The first point is at
 * BEFORE_CAPTURE_NS. `counted` has a bit for each of the heap's allocations, or is NULL for all.
 */
vec_counter_points heap_levels(const struct profile *profile, const struct heap *heap,
                               const uint64_t *counted);
