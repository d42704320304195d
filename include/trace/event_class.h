/*
 * What an event is, apart from when and where it happened. Events that agree in all of it share
 * one event class, so a million launches of one kernel store its name and grid once.
 */
#pragma once

#include "base/number.h"
#include "trace/kernel_class.h"
#include "trace/kinds.h"
#include "trace/meaning.h"

enum class_flag {
    CLASS_START_END = 1 << 0,    /* a start/end range, not a push/pop one */
    CLASS_CROSS_THREAD = 1 << 1, /* ended on another thread, so it owns work only by inference */
    CLASS_UNCLOSED = 1 << 2,     /* its end is where the capture stopped */
    CLASS_HAS_COLOUR = 1 << 3,
    CLASS_HAS_SEQ = 1 << 4,
    CLASS_HAS_OP_ID = 1 << 5,
    CLASS_WRAPPER = 1 << 6,        /* the backtrace row around a call */
    CLASS_NAME_MISSING = 1 << 7,   /* its name only says which string that is */
    CLASS_ASYNC = 1 << 8,          /* a call that is named so */
    CLASS_WAITS_FOR_ALL = 1 << 9,  /* a sync of the whole device */
    CLASS_OPERATOR = 1 << 10,      /* a range that is recorded as a framework's operator */
    CLASS_SHARED_IS_SUM = 1 << 11, /* a kernel's dynamic shared memory includes the static */
};

enum payload_kind {
    PAYLOAD_NONE,
    PAYLOAD_UNSIGNED,
    PAYLOAD_SIGNED,
    PAYLOAD_REAL,
    PAYLOAD_TEXT,
    PAYLOAD_BINARY,  /* the value is its size */
    PAYLOAD_MESSAGE, /* binary data that gives the size of a message, which is the value */
    PAYLOAD_SHAPES,  /* a text that gives an operator's inputs */
};

/* The state in which a thread left its CPU. After LEAVING_LOST, some of its switches are missing.
 */
enum leaving { LEAVING_UNKNOWN, LEAVING_RUNNABLE, LEAVING_BLOCKED, LEAVING_LOST, LEAVINGS };

/* The NVTX domain in which nsys records who holds Python's GIL, and who waits for it. */
#define GIL_DOMAIN "GIL Trace"

/* CUPTI's numbers. */
enum { MEMORY_PAGEABLE = 0, MEMORY_PINNED = 1, MEMORY_DEVICE = 2, MEMORY_MANAGED = 4 };
enum { COPY_HOST_TO_DEVICE = 1, COPY_DEVICE_TO_HOST = 2, COPY_DEVICE_TO_DEVICE = 8 };

/* Where a message goes. Each part is 0 where it was not recorded. */
struct message_route {
    uint32_t communicator; /* a hash of its id, which is the same on all its ranks */
    uint32_t peer;         /* of a send or a receive: its rank in the communicator, plus 1 */
};

static inline uint32_t communicator_hash(uint64_t id)
{
    return (uint32_t)((id ^ id >> 32) % UINT32_MAX) + 1;
}

/* What a framework records of one collective, send or receive. */
struct message {
    int64_t bytes; /* negative where unknown */
    struct message_route route;
    uint32_t operation; /* enum collective_type; none where nothing is recorded */
    uint32_t unused;
};

/* Strings are ids in the profile's strings. Whatever was not recorded is NONE. */
struct event_class {
    uint32_t name;      /* short: a kernel's base name, a call without _v7000, no counters */
    uint32_t full_name; /* as recorded, but for the counters */
    uint32_t group;     /* the name with "#" for its numbers, by which the tree merges */
    uint8_t kind;       /* enum event_kind */
    uint8_t activity;   /* enum activity */
    uint16_t flags;     /* enum class_flag */
    struct meaning meaning;
    union {
        struct {
            uint32_t grid[3];
            uint32_t block[3];
            uint32_t registers;
            uint32_t static_shared_bytes;
            uint32_t dynamic_shared_bytes;
            uint32_t local_bytes;
            struct kernel_class class;
            uint32_t message; /* in the profile's `messages`, plus 1; or 0 */
        } kernel;
        struct {
            int64_t bytes; /* negative where unknown */
            uint32_t direction;
            uint32_t source;
            uint32_t target;
            uint32_t value; /* of a memset */
        } memory;
        struct {
            uint32_t id;
        } graph;
        struct {
            uint32_t domain;
            uint32_t category;
            uint32_t colour;       /* 0xRRGGBB */
            uint32_t counters_at;  /* where in the name they stood */
            uint32_t payload_kind; /* enum payload_kind */
            uint32_t payload_text;
            uint32_t end_tid;
            struct message_route route; /* from a binary payload */
            uint32_t message;           /* as a kernel's */
            uint32_t arguments;         /* see trace/operators.h */
            uint32_t stack;             /* Python's frames as one text */
        } range;
        struct {
            int64_t result;
            int64_t bytes;              /* of a message; negative where unknown */
            uint32_t purpose;           /* enum purpose */
            struct message_route route; /* of an MPI call */
            uint16_t core;              /* these two are of a time on a CPU */
            uint8_t leaving;            /* enum leaving */
        } call;
    };
};

/* What differs from event to event. The event class says which member holds. */
union side {
    struct {
        uint32_t correlation;
        uint32_t link; /* GPU work: its launch call. A call: the first work that it launched */
    } cuda;
    struct {
        uint32_t seq;
        uint32_t op_id;
    } counters;
    int64_t integer;
    double real;
};

/* The entries of NCCL's payloads. */
#define MESSAGE_SIZE_ENTRY "Message size [bytes]"
#define COMMUNICATOR_ENTRY "NCCL communicator ID"
#define PEER_ENTRY "Peer rank"

/* Whether it is a copy with pageable memory at either end. */
static inline bool class_is_pageable(const struct event_class *event_class)
{
    return event_class->kind == EVENT_COPY && (event_class->memory.source == MEMORY_PAGEABLE ||
                                               event_class->memory.target == MEMORY_PAGEABLE);
}

/* Negative where it is unknown. */
static inline int64_t kernel_shared_bytes(const struct event_class *kernel)
{
    uint32_t fixed = kernel->kernel.static_shared_bytes;
    uint32_t dynamic = kernel->kernel.dynamic_shared_bytes;
    return fixed == NONE || dynamic == NONE ? -1 : (int64_t)fixed + dynamic;
}

/* The families of all GPU work: those of kernels, and two more. */
enum { WORK_COPY = FAMILY_COUNT, WORK_GRAPH, WORK_FAMILIES };

static inline unsigned class_work_family(const struct event_class *work)
{
    if (work->kind == EVENT_KERNEL)
        return work->kernel.class.family;
    return work->kind == EVENT_GRAPH ? WORK_GRAPH : WORK_COPY;
}

/* One word or two, for a legend: "gemm", "copies". */
const char *work_family_name(unsigned family);

/* A grid or a block as "64x2x1", held in `text`. NULL where it was not recorded. */
const char *shape_text(struct short_text *text, const uint32_t shape[3]);

/* "Host-to-Device", as NVIDIA's tools spell it; and "pinned". NULL for a number not known here. */
const char *copy_direction_name(uint32_t direction);
const char *memory_kind_name(uint32_t kind);
