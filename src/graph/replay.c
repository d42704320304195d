#include "graph/replay.h"

#include "base/sort.h"

static int64_t bounded(int64_t ns)
{
    return CLAMP(ns, -TIME_LIMIT_NS, TIME_LIMIT_NS);
}

static int64_t scaled(int64_t ns, double factor)
{
    return factor == 1 ? ns : bounded(number_rounded((double)ns * factor));
}

void schedule_scale_node(struct schedule *schedule, uint32_t node, double factor)
{
    while (schedule->factors.count < schedule->graph->nodes.count)
        vec_push(&schedule->factors, 1.0F);
    schedule->factors.at[node] = (float)MIN(schedule->factors.at[node] * factor, 1e12);
}

void schedule_drop_latency(struct schedule *schedule, uint32_t node)
{
    if (!schedule->prompt.count)
        schedule->prompt = bits_new(schedule->graph->nodes.count);
    bits_set(schedule->prompt.at, node);
}

void schedule_scale_host(struct schedule *schedule, uint32_t chain, vec_spans *spans, double factor)
{
    struct running_union covered = {0};
    if (!schedule->warps.count)
        vec_zeroed(&schedule->warps, schedule->graph->chains.count);
    struct warp *warp = &schedule->warps.at[chain];
    vec_sort_by(span, spans, span->start_ns);
    vec_each (span, spans) {
        struct span part = running_union_add(&covered, *span);
        if (!span_length(part) || factor == 1)
            continue;
        vec_push(&warp->turns, (struct warp_turn){part.start_ns, factor, true});
        vec_push(&warp->turns, (struct warp_turn){part.end_ns, factor, false});
    }
}

static int64_t scaled_time(const struct warp_point *point, int64_t time_ns)
{
    return bounded(point->scaled_ns + scaled(time_ns - point->time_ns, point->factor));
}

static void make_points(struct warp *warp)
{
    VEC(double) open = {0};
    vec_sort_by(turn, &warp->turns, turn->time_ns);
    vec_each (turn, &warp->turns) {
        size_t place = 0;
        while (!turn->begins && place + 1 < open.count && open.at[place] != turn->factor)
            place++;
        if (turn->begins)
            vec_push(&open, turn->factor);
        else if (open.count)
            vec_remove(&open, place);
        struct warp_point point = {turn->time_ns, turn->time_ns, 1};
        if (warp->points.count)
            point.scaled_ns = scaled_time(vec_last(&warp->points), turn->time_ns);
        vec_each (factor, &open)
            point.factor *= *factor;
        vec_push(&warp->points, point);
    }
    vec_free(&open);
    vec_free(&warp->turns);
}

static int64_t warp_time(const struct warp *warp, int64_t time_ns)
{
    size_t next = 0;
    bisect(next, warp->points.count, warp->points.at[next].time_ns <= time_ns);
    return next ? scaled_time(&warp->points.at[next - 1], time_ns) : time_ns;
}

int64_t schedule_host_ns(const struct schedule *schedule, uint32_t chain, struct span stretch)
{
    if (!schedule->warps.count)
        return span_length(stretch);
    const struct warp *warp = &schedule->warps.at[chain];
    return warp_time(warp, stretch.end_ns) - warp_time(warp, stretch.start_ns);
}

int64_t schedule_own_ns(const struct schedule *schedule, uint32_t node)
{
    const struct graph_node *own = &schedule->graph->nodes.at[node];
    if (own->kind == NODE_RETURN)
        return schedule_host_ns(schedule, own->owner,
                                (struct span){own->time_ns - own->own_ns, own->time_ns});
    return scaled(own->own_ns, schedule_factor(schedule, node));
}

int64_t schedule_lag_ns(const struct schedule *schedule, uint32_t node, const struct edge *edge)
{
    const struct graph_node *own = &schedule->graph->nodes.at[node];
    if (edge->kind == EDGE_HOST)
        return schedule_host_ns(schedule, own->owner,
                                (struct span){own->time_ns - edge->lag_ns, own->time_ns});
    if (edge->lag_ns < 0)
        return scaled(edge->lag_ns, schedule_factor(schedule, edge->from));
    if (schedule->prompt.count && bits_has(schedule->prompt.at, node) && edge->kind != EDGE_ORIGIN)
        return 0;
    if (edge->kind == EDGE_STAGING)
        return scaled(edge->lag_ns, schedule_factor(schedule, node));
    return edge->lag_ns;
}

static const struct edge *latest_edge(const struct schedule *schedule, uint32_t node,
                                      int64_t *latest_ns)
{
    const struct graph_node *own = &schedule->graph->nodes.at[node];
    const struct edge *latest = NULL;
    bool is_removed = own->kind == NODE_RETURN && schedule_factor(schedule, node) == 0;
    *latest_ns = schedule->graph->nodes.at->time_ns;
    graph_each_edge(edge, schedule->graph, own)
    {
        if (is_removed && edge->kind == EDGE_RETURN)
            continue;
        int64_t time_ns = schedule->times_ns.at[edge->from] + schedule_lag_ns(schedule, node, edge);
        if (!latest || time_ns > *latest_ns) {
            latest = edge;
            *latest_ns = time_ns;
        }
    }
    return latest;
}

const struct edge *schedule_last_edge(const struct schedule *schedule, uint32_t node)
{
    const struct graph *graph = schedule->graph;
    return schedule->times_ns.count ? latest_edge(schedule, node, &(int64_t){0})
                                    : &graph->edges.at[graph->nodes.at[node].edges];
}

void schedule_replay(struct schedule *schedule)
{
    const struct graph *graph = schedule->graph;
    vec_each (warp, &schedule->warps)
        make_points(warp);
    vec_resize(&schedule->times_ns, graph->nodes.count);
    vec_each (node, &graph->order) {
        int64_t ready_ns = 0;
        latest_edge(schedule, *node, &ready_ns);
        schedule->times_ns.at[*node] =
            bounded(bounded(ready_ns) + schedule_own_ns(schedule, *node));
    }
}

void schedule_free(struct schedule *schedule)
{
    vec_each (warp, &schedule->warps) {
        vec_free(&warp->turns);
        vec_free(&warp->points);
    }
    vec_free(&schedule->warps);
    vec_free(&schedule->factors);
    vec_free(&schedule->prompt);
    vec_free(&schedule->times_ns);
}
