/* The nodes of a chain of threads: where they launch work, and where they wait for it. */
#include "base/sort.h"
#include "stages.h"
#include "trace/merge.h"

struct chain_draft {
    struct graph_draft *draft;
    struct graph *graph;
    struct file_draft *file;
    uint32_t chain;
    uint32_t first;  /* its first node, */
    uint32_t latest; /* and its latest in time */
};

static int64_t time_of(const struct chain_draft *own, uint32_t node)
{
    return own->graph->nodes.at[node].time_ns;
}

static void reach(struct chain_draft *own, uint32_t thread, uint32_t node)
{
    own->file->latest.at[thread] = node;
    if (time_of(own, node) >= time_of(own, own->latest))
        own->latest = node;
}

/* A thread goes on from whichever thread of its chain ran last, unless that one is still waiting.
 */
static uint32_t add_moment(struct chain_draft *own, uint32_t thread, int64_t time_ns, uint32_t call)
{
    uint32_t previous = own->file->latest.at[thread];
    uint32_t from = own->latest;
    if (time_of(own, from) > time_ns)
        from = previous == NONE ? own->first : previous;
    time_ns = MAX(time_ns, time_of(own, from));
    uint32_t node =
        graph_add_node(own->graph, (struct graph_node){time_ns, .event = call, .owner = own->chain,
                                                       .kind = NODE_HOST});
    graph_add_edge(own->graph, from, EDGE_HOST, time_ns - time_of(own, from));
    if (previous != from)
        graph_add_edge(own->graph, previous, EDGE_ORDER, 0);
    graph_finish_edges(own->graph, node);
    reach(own, thread, node);
    return node;
}

static uint32_t add_return(struct chain_draft *own, uint32_t thread, uint32_t entry,
                           struct event call, const struct holds *holds)
{
    int64_t time_ns = MAX(event_span(call).end_ns, time_of(own, entry));
    int64_t own_ns = MIN(holds->own_ns, time_ns - time_of(own, entry));
    uint32_t node =
        graph_add_node(own->graph, (struct graph_node){time_ns, own_ns, call.id,
                                                       .owner = own->chain, .kind = NODE_RETURN});
    graph_add_edge(own->graph, entry, EDGE_ORDER, 0);
    graph_add_holds(own->graph, holds);
    graph_finish_edges(own->graph, node);
    reach(own, thread, node);
    return node;
}

static void add_call(struct chain_draft *own, uint32_t thread, struct event call)
{
    struct span span = event_span(call);
    struct event work = event_link(call);
    uint32_t work_node = graph_work_node(own->graph, work);
    uint32_t previous = own->file->latest.at[thread];
    uint32_t launch = NONE;
    struct holds holds;
    bool is_nested = previous != NONE && span.end_ns <= time_of(own, previous);
    if (!is_nested && !(event_class_of(call)->flags & CLASS_WRAPPER) &&
        holds_of_call(&holds, call)) {
        launch = add_moment(own, thread, holds.since_ns, call.id);
        uint32_t done = add_return(own, thread, launch, call, &holds);
        if (work_node != NONE && event_span(work).start_ns >= span.end_ns)
            launch = done;
    } else if (work_node != NONE) {
        launch = add_moment(own, thread,
                            CLAMP(event_span(work).start_ns, span.start_ns, span.end_ns), call.id);
    }
    if (work_node != NONE)
        own->draft->launches.at[work_node] = launch;
}

static void add_marks_until(struct chain_draft *own, size_t *done, int64_t time_ns)
{
    const vec_host_marks *marks = &own->draft->marks.at[own->chain];
    for (; *done < marks->count && marks->at[*done].time_ns <= time_ns; ++*done) {
        const struct host_mark *mark = &marks->at[*done];
        *mark->node = add_moment(own, mark->thread, mark->time_ns, NONE);
    }
}

void draft_chain(struct graph_draft *draft, uint32_t index)
{
    struct graph *graph = draft->graph;
    struct host_chain *chain = &graph->chains.at[index];
    const struct profile *profile = chain->profile;
    vec_host_marks *marks = &draft->marks.at[index];
    struct merge calls = {0};
    size_t marks_done = 0;
    vec_sort_by(mark, marks, mark->time_ns);
    if (marks->count) {
        struct span marked = {marks->at->time_ns, vec_last(marks)->time_ns};
        chain->span = span_exists(chain->span) ? span_union(chain->span, marked) : marked;
    }
    if (!span_exists(chain->span))
        return;
    uint32_t first = graph_add_node(graph, (struct graph_node){chain->span.start_ns, .event = NONE,
                                                               .owner = index, .kind = NODE_HOST});
    graph_finish_edges(graph, first);
    struct chain_draft own = {draft, graph, &draft->files.at[profile->file_index],
                              index, first, first};
    vec_each (thread, &chain->threads)
        merge_add_tracks(&calls, profile, profile->threads.at[*thread].tracks[ROLE_CALLS],
                         chain->span, NULL);
    for (uint32_t id = 0, track = 0; merge_next(&calls, &id, &track);) {
        struct event call = {profile, id};
        add_marks_until(&own, &marks_done, event_span(call).start_ns);
        add_call(&own, profile->owners.at[track].owner, call);
    }
    merge_free(&calls);
    add_marks_until(&own, &marks_done, INT64_MAX);
    add_moment(&own, *chain->threads.at, MAX(chain->span.end_ns, time_of(&own, own.latest)), NONE);
    chain->nodes = (struct index_range){first, (uint32_t)graph->nodes.count - first};
}
