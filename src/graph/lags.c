/*
 * How long GPU work takes to start once it may. Only the edge that arrived last shows its lag in
 * the profile. The others get the usual lag of their kind, as far as the recorded times allow.
 */
#include "base/statistics.h"
#include "stages.h"

/* An edge is a sample of its kind's lag where all the others came this much earlier. */
#define CLEAR_LEAD_NS (10 * MICROSECOND_NS)

enum { MOST_SAMPLES = 1 << 16 };

static bool is_latency(const struct edge *edge)
{
    return edge->kind >= EDGE_LAUNCH && edge->kind <= EDGE_STAGING && edge->lag_ns >= 0;
}

/* The recorded time from an edge's source to the start of the node's own time. */
static int64_t delay_of(const struct graph *graph, const struct graph_node *node,
                        const struct edge *edge)
{
    return node->time_ns - node->own_ns - graph->nodes.at[edge->from].time_ns;
}

static void sample_node(vec_i64 samples[EDGE_KINDS], const struct graph *graph,
                        const struct graph_node *node)
{
    const struct edge *last = NULL;
    int64_t least_ns = INT64_MAX / 2;
    int64_t next_ns = INT64_MAX;
    graph_each_edge(edge, graph, node)
    {
        int64_t delay_ns = delay_of(graph, node, edge);
        next_ns = MIN(next_ns, MAX(delay_ns, least_ns));
        if (delay_ns < least_ns) {
            least_ns = delay_ns;
            last = edge;
        }
    }
    if (last && is_latency(last) && next_ns - least_ns >= CLEAR_LEAD_NS &&
        least_ns <= LONGEST_LATENCY_NS && samples[last->kind].count < MOST_SAMPLES)
        vec_push(&samples[last->kind], MAX(least_ns, 0));
}

/* A kind of edge that is never seen to arrive last is taken to be as quick as a stream's. */
static void find_usual(int64_t usual_ns[EDGE_KINDS], const struct graph *graph)
{
    vec_i64 samples[EDGE_KINDS] = {0};
    vec_each (node, &graph->nodes)
        if (node->kind == NODE_WORK || node->kind == NODE_ARRIVAL)
            sample_node(samples, graph, node);
    int64_t stream_ns = MAX(median_of(samples[EDGE_STREAM].at, samples[EDGE_STREAM].count), 0);
    for (size_t kind = 0; kind < EDGE_KINDS; kind++) {
        usual_ns[kind] =
            samples[kind].count ? median_of(samples[kind].at, samples[kind].count) : stream_ns;
        vec_free(&samples[kind]);
    }
}

static void settle_node(struct graph *graph, const struct graph_node *node,
                        const int64_t usual_ns[EDGE_KINDS])
{
    struct edge *first = &graph->edges.at[node->edges];
    struct edge *last = first;
    struct edge *end = first;
    int64_t least_ns = INT64_MAX;
    bool is_staged = first->kind == EDGE_STAGING;
    do {
        int64_t delay_ns = delay_of(graph, node, end);
        int64_t lag_ns = is_latency(end) ? usual_ns[end->kind] * !is_staged : end->lag_ns;
        if (delay_ns - lag_ns < least_ns) {
            least_ns = delay_ns - lag_ns;
            last = end;
        }
    } while (!end++->is_last);
    int64_t shown_ns = MAX(delay_of(graph, node, last), 0);
    if (!is_staged && last->kind != EDGE_GRAPH)
        shown_ns = MIN(shown_ns, LONGEST_LATENCY_NS);
    for (struct edge *edge = first; edge < end; edge++) {
        if (!is_latency(edge))
            continue;
        int64_t lag_ns = edge == last || is_staged ? shown_ns : usual_ns[edge->kind];
        edge->lag_ns = CLAMP(delay_of(graph, node, edge), 0, lag_ns);
        edge->kind = is_staged ? EDGE_STAGING : edge->kind;
    }
    struct edge latest = *last;
    *last = *first;
    *first = latest;
    first->is_last = last->is_last = false;
    end[-1].is_last = true;
}

void graph_settle_lags(struct graph *graph)
{
    int64_t usual_ns[EDGE_KINDS];
    find_usual(usual_ns, graph);
    for (size_t node = 1; node < graph->nodes.count; node++)
        settle_node(graph, &graph->nodes.at[node], usual_ns);
}
