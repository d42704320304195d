/* The edges to GPU work: from its launch, from other work, and from the peers of a collective. */
#include "base/sort.h"
#include "job/job.h"
#include "stages.h"

/* One rank's part in a matched collective. */
struct participant_nodes {
    uint32_t last; /* the work of the last to arrive, which tells one collective from another */
    uint32_t arrival;
    uint32_t work;
};

struct work_draft {
    struct graph_draft *draft;
    struct graph *graph;
    struct job job;
    bool has_job;
    VEC(struct participant_nodes) participants;
};

static void add_launch(struct work_draft *own, struct event work, int64_t start_ns)
{
    struct graph *graph = own->graph;
    struct event call = event_link(work);
    uint32_t first = call.profile ? graph_work_node(graph, event_link(call)) : NONE;
    uint32_t launch = first == NONE ? NONE : own->draft->launches.at[first];
    if (launch == NONE)
        return;
    graph->launches++;
    if (event_span(call).start_ns > start_ns + CLOCK_SLACK_NS)
        graph->dropped++;
    else
        graph_add_edge(graph, launch,
                       event_class_of(call)->call.purpose == PURPOSE_COPY &&
                               work_blocks_its_call(work)
                           ? EDGE_STAGING
                           : EDGE_LAUNCH,
                       0);
}

/* Gives `node` the edges that lead to the start of the work. */
static void add_start(struct work_draft *own, uint32_t node, struct event work,
                      const struct holds *holds)
{
    const struct graph_node *target = &own->graph->nodes.at[node];
    int64_t start_ns = target->time_ns - target->own_ns;
    graph_begin_edges(own->graph, node);
    add_launch(own, work, start_ns);
    graph_add_holds(own->graph, holds);
    graph_finish_edges(own->graph, node);
}

/* The node of the work that arrived last at the same collective; or NONE. */
static uint32_t last_arrival(const struct work_draft *own, struct event work)
{
    struct collective_match match;
    if (!own->has_job || event_class_of(work)->activity != ACTIVITY_NCCL ||
        !job_find_match(&own->job, work, &match))
        return NONE;
    const struct trace *trace = own->graph->request.trace;
    return graph_work_node(
        own->graph,
        (struct event){trace->profiles.at[own->job.members.at[match.last].file], match.last_event});
}

static void add_work(struct work_draft *own, uint32_t node)
{
    struct graph *graph = own->graph;
    struct graph_node *target = &graph->nodes.at[node];
    struct event work = graph_event(graph, target);
    struct holds holds;
    holds_of_work(&holds, work);
    target->own_ns = MIN(holds.own_ns, MAX(target->time_ns - graph->nodes.at->time_ns, 0));
    uint32_t last = last_arrival(own, work);
    if (last != NONE) {
        uint32_t arrival = graph_add_node(
            graph, (struct graph_node){target->time_ns - target->own_ns, .event = work.id,
                                       .owner = target->owner, .kind = NODE_ARRIVAL});
        vec_push(&own->participants, (struct participant_nodes){last, arrival, node});
        node = arrival;
    }
    add_start(own, node, work, &holds);
}

/* A kernel that ends before the last has arrived, as a small send may, waits for nobody. */
static void add_collective(struct graph *graph, const struct participant_nodes *first,
                           const struct participant_nodes *end)
{
    uint32_t join = graph_add_node(graph, (struct graph_node){.event = NONE, .kind = NODE_JOIN});
    for (const struct participant_nodes *each = first; each < end; each++)
        graph_add_edge(graph, each->arrival, EDGE_ORDER, 0);
    graph_finish_join(graph, join);
    int64_t all_ns = graph->nodes.at[join].time_ns;
    for (const struct participant_nodes *each = first; each < end; each++) {
        struct graph_node *work = &graph->nodes.at[each->work];
        bool waits = work->time_ns >= all_ns - CLOCK_SLACK_NS;
        work->is_matched = true;
        if (waits)
            work->own_ns = MAX(work->time_ns - all_ns, 0);
        graph_begin_edges(graph, each->work);
        graph_add_edge(graph, waits ? join : each->arrival, EDGE_ORDER, 0);
        graph_finish_edges(graph, each->work);
    }
}

/* The span of the graph's communication, if more than one GPU has any; or else SPAN_NONE. */
static struct span communication_span(const struct work_draft *own)
{
    const struct graph *graph = own->graph;
    struct span span = SPAN_NONE;
    struct event first = NO_EVENT;
    bool has_peers = false;
    for (uint32_t node = 1; node < own->draft->work_end; node++) {
        struct event work = graph_event(graph, &graph->nodes.at[node]);
        if (event_class_of(work)->activity != ACTIVITY_NCCL)
            continue;
        first = first.profile ? first : work;
        has_peers = has_peers || work.profile != first.profile ||
                    event_stream(work)->gpu != event_stream(first)->gpu;
        span = span_union(span, event_span(work));
    }
    return has_peers ? span : SPAN_NONE;
}

bool draft_work(struct graph_draft *draft, struct error *error)
{
    struct graph *graph = draft->graph;
    struct work_draft own = {.draft = draft, .graph = graph};
    struct digest_options options = {
        .calls_only = true, .window = communication_span(&own), .threads = graph->request.threads};
    own.has_job = span_exists(options.window) &&
                  job_of_trace(&own.job, graph->request.trace, &options, ERROR_IGNORED);
    uint32_t node = 1;
    for (; node < draft->work_end && (node % 4096 || !progress_cancelled(graph->request.progress));
         node++)
        add_work(&own, node);
    job_free(&own.job);
    vec_sort_by(each, &own.participants, each->last);
    for (size_t first = 0, end = 0; first < own.participants.count; first = end) {
        while (end < own.participants.count &&
               own.participants.at[end].last == own.participants.at[first].last)
            end++;
        add_collective(graph, own.participants.at + first, own.participants.at + end);
    }
    vec_free(&own.participants);
    return node >= draft->work_end || error_cancelled(error);
}
