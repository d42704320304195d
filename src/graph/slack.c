#include "graph/slack.h"

/* Delays are followed for this long after the window. */
#define HORIZON_NS (200 * MILLISECOND_NS)

/* A range that launches more than this is given no slack, which would need too large a graph. */
enum { MOST_OPERATIONS = 50000 };

#define NO_SLACK INT64_MAX

struct span slack_window(struct event event)
{
    enum event_kind kind = event_kind(event);
    struct tally all = tally_all(event.profile);
    if (kind == EVENT_MARK || !event.profile->launched.count ||
        (kind == EVENT_RANGE &&
         tally_of(&all, range_tree_node_for(event)).operations > MOST_OPERATIONS))
        return SPAN_NONE;
    struct span span = event_span(event);
    /* Only the end of GPU work counts, so a long kernel needs no long window. */
    return (struct span){event_is_gpu_work(event) ? span.end_ns - 1 : span.start_ns,
                         span.end_ns + 1};
}

/* The edge that arrived last has no time to spare, whatever the wait that followed it. */
static void pass_back(struct slacks *slacks, uint32_t index)
{
    const struct graph *graph = &slacks->graph;
    const struct graph_node *node = &graph->nodes.at[index];
    graph_each_edge(edge, graph, node)
    {
        int64_t spare_ns = 0;
        if (edge != &graph->edges.at[node->edges])
            spare_ns =
                node->time_ns - node->own_ns - graph->nodes.at[edge->from].time_ns - edge->lag_ns;
        int64_t *own = &slacks->ns.at[edge->from];
        *own = MIN(*own, slacks->ns.at[index] + MAX(spare_ns, 0));
    }
}

bool slacks_make(struct slacks *slacks, struct graph_request request, struct error *error)
{
    struct span extent = graph_extent(request.trace);
    *slacks = (struct slacks){.window = request.window};
    request.lanes = NULL;
    request.window.end_ns += HORIZON_NS;
    slacks->ends_run = request.window.end_ns > extent.end_ns;
    if (!graph_build(&slacks->graph, &request, error))
        return false;
    const struct graph *graph = &slacks->graph;
    for (size_t i = 0; i < graph->nodes.count; i++)
        vec_push(&slacks->ns, i == graph->end ? 0 : NO_SLACK);
    for (size_t i = graph->order.count; i-- > 0;)
        if (slacks->ns.at[graph->order.at[i]] != NO_SLACK)
            pass_back(slacks, graph->order.at[i]);
    return true;
}

void slacks_free(struct slacks *slacks)
{
    graph_free(&slacks->graph);
    vec_free(&slacks->ns);
    *slacks = (struct slacks){0};
}

/* The nodes that a longer range or call would delay first: those in it, and the next. */
static struct index_range host_nodes(const struct graph *graph, struct event event)
{
    uint32_t chain = graph_chain_of(graph, event.profile, event_thread(event));
    struct span span = event_span(event);
    if (chain == NONE || !graph->chains.at[chain].nodes.count)
        return (struct index_range){0};
    uint32_t first = graph_host_node(graph, chain, span.start_ns + 1);
    uint32_t last = graph_host_node(graph, chain, span.end_ns);
    return (struct index_range){MIN(first, last), last + 1 - MIN(first, last)};
}

int64_t slack_of(const struct slacks *slacks, struct event event, bool *is_lower_bound)
{
    const struct graph *graph = &slacks->graph;
    struct span window = slack_window(event);
    int64_t least_ns = NO_SLACK;
    if (!slacks->ns.count || !graph->launches || !span_exists(window) ||
        !span_contains(slacks->window, window))
        return -1;
    struct index_range nodes = {NONE, 0};
    if (event_is_gpu_work(event))
        nodes = (struct index_range){graph_work_node(graph, event), 1};
    else
        nodes = host_nodes(graph, event);
    for (uint32_t i = 0; nodes.first != NONE && i < nodes.count; i++) {
        uint32_t node = nodes.first + i;
        if (slacks->ns.at[node] >= least_ns)
            continue;
        least_ns = slacks->ns.at[node];
        *is_lower_bound = !slacks->ends_run && least_ns &&
                          graph->nodes.at[node].time_ns + least_ns >= graph->request.window.end_ns;
    }
    return least_ns == NO_SLACK ? -1 : least_ns;
}

void slack_add_detail(vec_details *details, const struct slacks *slacks, struct event event)
{
    bool is_lower_bound = false;
    int64_t slack_ns = slack_of(slacks, event, &is_lower_bound);
    const char *subject = event_kind(event) == EVENT_RANGE ? "the host's time in it" : "it";
    struct buffer text = {0};
    if (slack_ns > 0)
        buffer_format(&text, "%s%s; %s could grow by that without delaying the run",
                      is_lower_bound ? "at least " : "", duration_text(slack_ns).text, subject);
    else if (!slack_ns)
        buffer_format(&text, "none; %s%s is on the critical path",
                      event_kind(event) == EVENT_RANGE ? "some of " : "", subject);
    details_take(details, "slack", &text, true);
}
