/* From a launch call to its work. */
#pragma once

#include "analysis/selection.h"

#define TINY_KERNEL_NS (10 * MICROSECOND_NS)

static inline bool kernel_is_tiny(struct event work)
{
    return event_kind(work) == EVENT_KERNEL && span_length(event_span(work)) < TINY_KERNEL_NS;
}

/* One call, however much work it starts. The first of that to run stands for the rest. */
struct launch {
    int64_t call_ns;
    int64_t delay_ns; /* from the end of the call to the start of the work, and never negative */
    int64_t depth;    /* how much work was ahead of it in its stream when the call ended */
};

/*
 * For each stream that has much work abreast, its starts and its ends, sorted apart and placed as
 * its events are. The work in a span is then what starts before its end, less what is over by its
 * start.
 */
struct queues {
    vec_i64 starts_ns;
    vec_i64 ends_ns;
};

void queues_init(struct queues *queues, const struct profile *profile);
void queues_free(struct queues *queues);

/* `first` is the first work of its launch call, and lies in `stream`. O(log n). */
struct launch launch_of(const struct queues *queues, struct event first,
                        const struct stream *stream);

/*
 * In the profile's `launched` from `from` on, the next run of two or more operations that share a
 * call, as a graph's nodes do. It is empty where there is none.
 */
struct index_range launches_next_shared(const struct profile *profile, uint32_t from);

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
