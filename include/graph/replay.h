/*
 * A time for each node of a graph: the recorded one, or that of a replay. A replay computes the
 * times anew from lags and own times alone, some of which may be scaled first. O(nodes).
 */
#pragma once

#include "graph/graph.h"

/* From here on a chain's time passes `factor` times as slowly, and is `scaled_ns` at this point. */
struct warp_point {
    int64_t time_ns;
    int64_t scaled_ns;
    double factor;
};

/* Where a factor begins or ends to hold. */
struct warp_turn {
    int64_t time_ns;
    double factor;
    bool begins;
};

struct warp {
    VEC(struct warp_turn) turns; /* until the replay */
    VEC(struct warp_point) points;
};

/* With only its graph set, it has the recorded times. */
struct schedule {
    const struct graph *graph;
    vec_i64 times_ns;
    VEC(float) factors;     /* of each node; empty where all are 1 */
    vec_bits prompt;        /* the nodes of work that starts without latency; likewise */
    VEC(struct warp) warps; /* of each chain; likewise */
};

/* Scales the own time of work. For a return, 0 removes the wait, and all else does nothing. */
void schedule_scale_node(struct schedule *schedule, uint32_t node, double factor);

/* Takes away the latency before work starts, as joining it to the work before it would. */
void schedule_drop_latency(struct schedule *schedule, uint32_t node);

/* Scales a chain's own time in the spans, once where they overlap. Sorts the spans. */
void schedule_scale_host(struct schedule *schedule, uint32_t chain, vec_spans *spans,
                         double factor);

void schedule_replay(struct schedule *schedule);
void schedule_free(struct schedule *schedule);

static inline int64_t schedule_time(const struct schedule *schedule, uint32_t node)
{
    return schedule->times_ns.count ? schedule->times_ns.at[node]
                                    : schedule->graph->nodes.at[node].time_ns;
}

static inline double schedule_factor(const struct schedule *schedule, uint32_t node)
{
    return schedule->factors.count ? schedule->factors.at[node] : 1;
}

/* How long a recorded stretch of a chain's own time takes. */
int64_t schedule_host_ns(const struct schedule *schedule, uint32_t chain, struct span stretch);

int64_t schedule_own_ns(const struct schedule *schedule, uint32_t node);
int64_t schedule_lag_ns(const struct schedule *schedule, uint32_t node, const struct edge *edge);

/* The edge that arrived last at a node other than the origin. */
const struct edge *schedule_last_edge(const struct schedule *schedule, uint32_t node);
