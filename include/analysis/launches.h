/* From a launch call to its work. */
#pragma once

#include "analysis/selection.h"

#define TINY_KERNEL_NS (10 * MICROSECOND_NS)

static inline bool kernel_is_tiny(struct event work)
{
    return event_kind(work) == EVENT_KERNEL && span_length(event_span(work)) < TINY_KERNEL_NS;
}

struct launch {
    int64_t call_ns;
    int64_t delay_ns; /* from the end of the call to the start of the work, and never negative */
    int64_t depth;    /* how much work was ahead of it in its stream when the call ended */
};

/* False for work without a launch. */
bool launch_of(struct event work, const struct stream *stream, struct launch *launch);

/* Tiny kernels in a row on one stream, with no other work and no long pause between. */
struct tiny_run {
    struct event first;
    struct span span;
    int64_t kernels;
    int64_t busy_ns;
};

typedef VEC(struct tiny_run) vec_tiny_runs;

/* Adds a stream's runs, of ten kernels or more. Work that the scope leaves out ends a run. */
void launches_add_runs(vec_tiny_runs *runs, const struct subset *subset,
                       const struct stream *stream);
