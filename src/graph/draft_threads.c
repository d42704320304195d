/*
 * Infers where one thread of a process waits for another, which no profile records: for workers
 * that it has started, or for a lock that the other holds while it waits for the GPU.
 */
#include "stages.h"

/* A shorter stretch of the host's time is never taken for a wait. */
#define SHORTEST_WAIT_NS MILLISECOND_NS

/* A thread takes over a lock within this, and within a fiftieth of its wait. */
#define LONGEST_WAKING_NS (200 * MICROSECOND_NS)

/* A process with more chains than this gets no inference. */
enum { MOST_CHAINS = 32 };

/* The chains of the process that the one at `first` begins. */
static struct index_range chains_from(const struct graph *graph, uint32_t first)
{
    const struct host_chain *chains = graph->chains.at;
    uint32_t end = first + 1;
    while (end < graph->chains.count && chains[end].profile == chains[first].profile &&
           chain_process(&chains[end]) == chain_process(&chains[first]))
        end++;
    return (struct index_range){first, end - first};
}

static int64_t launches_in(const struct host_chain *chain, struct span span)
{
    int64_t count = 0;
    vec_each (thread, &chain->threads) {
        struct index_range launched = thread_launched(&chain->profile->threads.at[*thread]);
        count += launched_seek(chain->profile, launched, span.end_ns) -
                 launched_seek(chain->profile, launched, span.start_ns);
    }
    return count;
}

/* The chain that outlasts all others of its process, and launches nothing meanwhile; or NONE. */
static uint32_t find_parent(const struct graph *graph, struct index_range chains, struct span *work)
{
    for (uint32_t parent = chains.first; parent < chains.first + chains.count; parent++) {
        const struct host_chain *own = &graph->chains.at[parent];
        int64_t launches = 0;
        *work = SPAN_NONE;
        for (uint32_t i = chains.first; i < chains.first + chains.count; i++) {
            const struct host_chain *other = &graph->chains.at[i];
            if (i == parent || !span_exists(other->span))
                continue;
            *work = span_union(*work, other->span);
            launches += launches_in(other, other->span);
        }
        if (launches && span_contains(own->span, *work) && !launches_in(own, *work))
            return parent;
    }
    return NONE;
}

void draft_worker_marks(struct graph_draft *draft)
{
    const struct graph *graph = draft->graph;
    vec_resize(&draft->workers, graph->chains.count);
    vec_each (worker, &draft->workers)
        *worker = (struct worker_marks){NONE, NONE};
    for (struct index_range chains = {0}; chains.first + chains.count < graph->chains.count;) {
        struct span work = SPAN_NONE;
        chains = chains_from(graph, chains.first + chains.count);
        uint32_t parent = chains.count <= MOST_CHAINS && !graph->request.steps.count
                              ? find_parent(graph, chains, &work)
                              : NONE;
        for (uint32_t i = chains.first; parent != NONE && i < chains.first + chains.count; i++) {
            uint32_t thread = *graph->chains.at[parent].threads.at;
            struct span span = graph->chains.at[i].span;
            struct worker_marks *own = &draft->workers.at[i];
            if (i == parent)
                vec_push(&draft->marks.at[parent],
                         (struct host_mark){work.end_ns, thread, &own->joining});
            else if (span_exists(span))
                vec_push(&draft->marks.at[parent],
                         (struct host_mark){span.start_ns, thread, &own->starting});
        }
    }
}

/* A node now follows `from` by the time between them, and its earlier sources by none. */
static void follow(struct graph *graph, uint32_t node, uint32_t from)
{
    size_t old = graph->nodes.at[node].edges;
    graph_begin_edges(graph, node);
    graph_add_edge(graph, from, EDGE_HOST,
                   MAX(graph->nodes.at[node].time_ns - graph->nodes.at[from].time_ns, 0));
    vec_last(&graph->edges)->is_inferred = true;
    for (bool is_last = false; !is_last; old++) {
        is_last = graph->edges.at[old].is_last;
        graph_add_edge(graph, graph->edges.at[old].from, EDGE_ORDER, 0);
    }
    graph_finish_edges(graph, node);
}

static uint32_t last_node(const struct host_chain *chain)
{
    return chain->nodes.first + chain->nodes.count - 1;
}

static void join_workers(struct graph_draft *draft, struct index_range chains)
{
    struct graph *graph = draft->graph;
    uint32_t joining = NONE;
    for (uint32_t i = chains.first; i < chains.first + chains.count; i++)
        joining = MIN(joining, draft->workers.at[i].joining);
    if (joining == NONE)
        return;
    uint32_t join = graph_add_node(graph, (struct graph_node){.event = NONE, .kind = NODE_JOIN});
    for (uint32_t i = chains.first; i < chains.first + chains.count; i++)
        if (draft->workers.at[i].starting != NONE)
            graph_add_edge(graph, last_node(&graph->chains.at[i]), EDGE_ORDER, 0);
    graph_finish_join(graph, join);
    follow(graph, joining, join);
    for (uint32_t i = chains.first; i < chains.first + chains.count; i++)
        if (draft->workers.at[i].starting != NONE)
            follow(graph, graph->chains.at[i].nodes.first, draft->workers.at[i].starting);
}

/* The return of another chain's wait that covers most of a stretch, and ends it; or NONE. */
static uint32_t releaser_of(const struct graph *graph, uint32_t other, struct span stretch)
{
    struct index_range nodes = graph->chains.at[other].nodes;
    int64_t waking_ns = MIN(LONGEST_WAKING_NS, span_length(stretch) / 50);
    for (uint32_t index = graph_host_node(graph, other, stretch.end_ns - waking_ns);
         index < nodes.first + nodes.count && graph->nodes.at[index].time_ns <= stretch.end_ns;
         index++) {
        const struct graph_node *node = &graph->nodes.at[index];
        if (node->kind == NODE_RETURN && node->time_ns >= stretch.end_ns - waking_ns &&
            span_overlap(event_span(graph_event(graph, node)), stretch) > span_length(stretch) / 2)
            return index;
    }
    return NONE;
}

/* Where an OS wait takes most of the stretch before a node, that wait; or else the stretch. */
static struct span wait_in(const struct graph *graph, const struct graph_node *node,
                           struct span stretch)
{
    const struct host_chain *chain = &graph->chains.at[node->owner];
    struct index_range tracks =
        chain->profile->threads.at[graph_thread(graph, node)].tracks[ROLE_OS];
    if (!tracks.count)
        return stretch;
    struct track track = profile_track(chain->profile, tracks.first);
    struct coverage coverage = track_coverage(&track, stretch);
    return coverage.longest_ns > span_length(stretch) / 2
               ? span_common(track_span(&track, coverage.longest), stretch)
               : stretch;
}

static void pass_locks(struct graph *graph, struct index_range chains, uint32_t own)
{
    struct index_range nodes = graph->chains.at[own].nodes;
    for (uint32_t index = nodes.first; index < nodes.first + nodes.count; index++) {
        const struct graph_node *node = &graph->nodes.at[index];
        const struct edge *edge = &graph->edges.at[node->edges];
        struct span stretch = {node->time_ns - edge->lag_ns, node->time_ns};
        uint32_t releaser = NONE;
        if (edge->kind != EDGE_HOST || edge->lag_ns < SHORTEST_WAIT_NS)
            continue;
        stretch = wait_in(graph, node, stretch);
        for (uint32_t i = chains.first; releaser == NONE && i < chains.first + chains.count; i++)
            if (i != own && graph->chains.at[i].nodes.count)
                releaser = releaser_of(graph, i, stretch);
        if (releaser != NONE)
            follow(graph, index, releaser);
    }
}

void draft_thread_waits(struct graph_draft *draft)
{
    struct graph *graph = draft->graph;
    for (struct index_range chains = {0}; chains.first + chains.count < graph->chains.count;) {
        chains = chains_from(graph, chains.first + chains.count);
        if (chains.count < 2 || chains.count > MOST_CHAINS)
            continue;
        join_workers(draft, chains);
        for (uint32_t i = chains.first; i < chains.first + chains.count; i++)
            pass_locks(graph, chains, i);
    }
}
