#include "base/sort.h"
#include "stages.h"

void graph_add_holds(struct graph *graph, const struct holds *holds)
{
    graph->dropped += (int64_t)holds->dropped;
    for (const struct hold *hold = holds->at; hold < holds->at + holds->count; hold++) {
        uint32_t from = graph_work_node(graph, hold->work);
        if (from == NONE)
            continue;
        graph_add_edge(graph, from, hold->kind, hold->time_ns - graph->nodes.at[from].time_ns);
        vec_last(&graph->edges)->is_inferred = hold->is_inferred;
    }
}

void graph_finish_edges(struct graph *graph, uint32_t node)
{
    const struct graph_node *own = &graph->nodes.at[node];
    if (graph->edges.count == own->edges)
        graph_add_edge(graph, 0, EDGE_ORIGIN,
                       own->time_ns - own->own_ns - graph->nodes.at->time_ns);
    vec_last(&graph->edges)->is_last = true;
}

void graph_finish_join(struct graph *graph, uint32_t node)
{
    struct graph_node *join = &graph->nodes.at[node];
    join->time_ns = graph->nodes.at->time_ns;
    for (size_t i = join->edges; i < graph->edges.count; i++)
        join->time_ns = MAX(join->time_ns, graph->nodes.at[graph->edges.at[i].from].time_ns);
    graph_finish_edges(graph, node);
}

static void draft_free(struct graph_draft *draft)
{
    vec_each (file, &draft->files) {
        vec_free(&file->windows);
        vec_free(&file->chains);
        vec_free(&file->latest);
    }
    vec_each (marks, &draft->marks)
        vec_free(marks);
    vec_free(&draft->files);
    vec_free(&draft->marks);
    vec_free(&draft->workers);
    vec_free(&draft->launches);
}

bool graph_build(struct graph *graph, const struct graph_request *request, struct error *error)
{
    struct graph_draft draft = {.graph = graph};
    *graph = (struct graph){.request = *request};
    draft_layout(&draft);
    draft_step_marks(&draft);
    draft_worker_marks(&draft);
    for (uint32_t chain = 0; chain < graph->chains.count; chain++)
        draft_chain(&draft, chain);
    draft_thread_waits(&draft);
    bool is_built = draft_work(&draft, error);
    if (is_built) {
        draft_paces(&draft);
        draft_end(&draft);
    }
    draft_free(&draft);
    if (is_built) {
        graph_settle_lags(graph);
        graph_sort(graph);
    }
    return is_built;
}

void graph_free(struct graph *graph)
{
    vec_each (chain, &graph->chains)
        vec_free(&chain->threads);
    vec_each (runs, &graph->runs)
        vec_free(runs);
    vec_free(&graph->nodes);
    vec_free(&graph->edges);
    vec_free(&graph->order);
    vec_free(&graph->chains);
    vec_free(&graph->runs);
    vec_free(&graph->paces);
}

struct event graph_event(const struct graph *graph, const struct graph_node *node)
{
    if (node->event == NONE)
        return NO_EVENT;
    return (struct event){node_is_of_host(node) ? graph->chains.at[node->owner].profile
                                                : graph->request.trace->profiles.at[node->owner],
                          node->event};
}

uint32_t graph_work_node(const struct graph *graph, struct event work)
{
    if (!work.profile)
        return NONE;
    const struct track_nodes *run = &graph->runs.at[work.profile->file_index]
                                         .at[slices_track_of(&work.profile->events, work.id)];
    uint32_t place = work.id - run->events.first;
    return place < run->events.count ? run->first_node + place : NONE;
}

uint32_t graph_chain_of(const struct graph *graph, const struct profile *profile, uint32_t thread)
{
    vec_each (chain, &graph->chains)
        vec_each (member, &chain->threads)
            if (chain->profile == profile && *member == thread)
                return (uint32_t)(chain - graph->chains.at);
    return NONE;
}

uint32_t graph_host_node(const struct graph *graph, uint32_t chain, int64_t time_ns)
{
    struct index_range nodes = graph->chains.at[chain].nodes;
    uint32_t node = nodes.first;
    bisect(node, nodes.first + nodes.count - 1, graph->nodes.at[node].time_ns < time_ns);
    return node;
}

uint32_t graph_thread(const struct graph *graph, const struct graph_node *node)
{
    return node->event == NONE ? *graph->chains.at[node->owner].threads.at
                               : event_thread(graph_event(graph, node));
}

uint32_t graph_return_node(const struct graph *graph, struct event call)
{
    uint32_t chain = graph_chain_of(graph, call.profile, event_thread(call));
    if (chain == NONE || !graph->chains.at[chain].nodes.count)
        return NONE;
    struct index_range nodes = graph->chains.at[chain].nodes;
    struct span span = event_span(call);
    for (uint32_t node = graph_host_node(graph, chain, span.start_ns);
         node < nodes.first + nodes.count && graph->nodes.at[node].time_ns <= span.end_ns; node++)
        if (graph->nodes.at[node].kind == NODE_RETURN && graph->nodes.at[node].event == call.id)
            return node;
    return NONE;
}

/* A node that is being sorted, and the next of its edges to look at. */
struct visit {
    uint32_t node;
    uint32_t edge;
};

void graph_sort(struct graph *graph)
{
    enum { UNSEEN, OPEN, PLACED };
    uint8_t *states = memory_zeroed(graph->nodes.count, 1);
    VEC(struct visit) stack = {0};
    vec_reserve(&graph->order, graph->nodes.count);
    vec_push(&graph->order, 0);
    states[0] = PLACED;
    for (uint32_t root = 1; root < graph->nodes.count; root++) {
        if (states[root] == UNSEEN)
            vec_push(&stack, (struct visit){root, graph->nodes.at[root].edges});
        while (stack.count) {
            struct visit *top = vec_last(&stack);
            struct edge *edge = &graph->edges.at[top->edge];
            states[top->node] = OPEN;
            if (states[edge->from] == OPEN) {
                *edge = (struct edge){.kind = EDGE_ORDER, .is_last = edge->is_last};
                graph->dropped++;
            } else if (states[edge->from] == UNSEEN) {
                vec_push(&stack, (struct visit){edge->from, graph->nodes.at[edge->from].edges});
            } else if (edge->is_last) {
                states[top->node] = PLACED;
                vec_push(&graph->order, top->node);
                stack.count--;
            } else {
                top->edge++;
            }
        }
    }
    vec_free(&stack);
    free(states);
}
