/*
 * The GPU work that one event waits for. These are the edges of the dependency graph that leave
 * work. Each question is answered from the profile alone, in O(log n), so that one gap can be
 * explained without building a graph.
 */
#pragma once

#include "graph/graph.h"

/* Work that starts later than this after all that it waits for is held by something else. */
#define LONGEST_LATENCY_NS (30 * MICROSECOND_NS)

/* The same for the return of a synchronisation, whose thread may have to be woken. */
#define LONGEST_RETURN_NS (100 * MICROSECOND_NS)

/* A launch call that takes longer than this was held up. */
#define LONGEST_LAUNCH_NS (50 * MICROSECOND_NS)

/* The GPU's clock and the host's differ by up to this in sound captures. */
#define CLOCK_SLACK_NS (20 * MICROSECOND_NS)

struct hold {
    struct event work;
    struct event call; /* that made a stream wait; or no event */
    int64_t time_ns;   /* when it let go: the work's end, or a moment while that runs */
    enum edge_kind kind;
    bool is_inferred; /* from the times, as the profile does not record it */
};

struct holds {
    struct hold at[64]; /* of more, the earliest are left out */
    size_t count;
    size_t dropped;    /* recorded ones that let go after the event went on */
    int64_t own_ns;    /* of the event's time, what follows the wait */
    int64_t since_ns;  /* for a call: when the wait began, which for polls is at the first */
    struct event wait; /* for work: a call that told its stream to wait; or no event */
};

/* What GPU work waits for, apart from its launch. */
void holds_of_work(struct holds *holds, struct event work);

/* False for a call that never waits for the GPU, and for a launch that did not. */
bool holds_of_call(struct holds *holds, struct event call);

/* The one that let go last. Without any, its work is no event. */
struct hold holds_last(const struct holds *holds);

/* Whether the call held its thread while the work ran: a blocking copy, or a blocking launch. */
bool work_blocks_its_call(struct event work);

/* The work of a process that ended last by `time_ns`, on any stream; or no event. */
struct event work_ended_last(const struct profile *profile, uint32_t process, int64_t time_ns);

/* Why work was later than its holds explain: it may have waited for what the profile lacks. */
static inline struct cause holds_excess_cause(const struct holds *holds)
{
    return (struct cause){holds->wait.profile ? REASON_STREAM : REASON_UNKNOWN, holds->wait};
}

/* What the lag of an edge to GPU work is called. */
static inline enum reason edge_reason(enum edge_kind kind)
{
    if (kind == EDGE_HANDOVER)
        return REASON_STREAM;
    return kind == EDGE_GRAPH ? REASON_GRAPH : REASON_LAUNCH;
}
