/* What a GPU's time went to. Every figure is the length of a union of intervals. */
#pragma once

#include "analysis/stretch.h"
#include "trace/merge.h"

/* Compute, the two exposed times, what is left out and idle time add up to the span. */
struct breakdown {
    int64_t span_ns;
    int64_t busy_ns; /* these four are of kept work, and overlap one another */
    int64_t compute_ns;
    int64_t nccl_ns;
    int64_t copy_ns;         /* copies and memsets */
    int64_t exposed_nccl_ns; /* with no compute beside it, kept or not */
    int64_t exposed_copy_ns; /* with no kernel beside it */
    int64_t left_out_ns;     /* busy, but with work that the scope leaves out */
    int64_t idle_ns;         /* with no work at all */
};

/* O(the GPU's tracks and the work in the stretch). For many stretches, use a sweep. */
struct breakdown breakdown_of(struct gpu_scope on, struct span stretch);

/* Compute hides NCCL, and both hide copies. */
enum { BREAKDOWN_CLASSES = ACTIVITY_COPY + 1 };

/* How far some of the work reaches, and how much of the current stretch it covers. */
struct cover {
    int64_t until_ns;
    int64_t ns;
};

/*
 * Breaks down one stretch after another. Where each begins after the last has ended, all of them
 * together cost O(the work), however many stretches an operation spans. Set `on`, and zero the
 * rest.
 */
struct breakdown_sweep {
    struct gpu_scope on;
    struct merge merge;
    bool has_begun;
    int64_t until_ns;
    struct cover covers[1 + 3 * BREAKDOWN_CLASSES];
};

struct breakdown breakdown_next(struct breakdown_sweep *sweep, struct span stretch);
void breakdown_sweep_free(struct breakdown_sweep *sweep);

/* "compute", "communication", "copies", "idle" or "mixed". The bound is NULL for a short span. */
const char *breakdown_leader(const struct breakdown *breakdown);
const char *breakdown_bound(const struct breakdown *breakdown);

/*
 * Calls `take` with each piece of kept work of one activity, NCCL or copies, in order of start. The
 * exposed times add up to the breakdown's: a moment that two share is the earlier one's.
 */
void breakdown_each_exposed(struct gpu_scope on, enum activity activity,
                            void (*take)(void *context, struct event work, int64_t exposed_ns),
                            void *context);
