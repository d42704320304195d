/* The nodes that paths end at: where each step's period begins and ends, and where all is done. */
#include "stages.h"

struct index_range graph_thread_steps(const struct graph_request *request)
{
    if (!request->steps.count)
        return (struct index_range){0};
    const struct iteration *first = &request->iterations->all.at[request->steps.first];
    struct index_range last = first[request->steps.count - 1].thread_steps;
    return (struct index_range){first->thread_steps.first,
                                last.first + last.count - first->thread_steps.first};
}

void draft_step_marks(struct graph_draft *draft)
{
    struct graph *graph = draft->graph;
    struct index_range steps = graph_thread_steps(&graph->request);
    vec_resize(&graph->paces, steps.count);
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct thread_step *step =
            &graph->request.iterations->thread_steps.at[steps.first + i];
        struct pace *pace = &graph->paces.at[i];
        *pace = (struct pace){NONE, NONE};
        if (step->thread == NONE)
            continue;
        uint32_t chain = draft->files.at[step->profile->file_index].chains.at[step->thread];
        int64_t end_ns = step->period_end_ns == NO_TIME ? MIN(step->span.end_ns, step->until_ns)
                                                        : step->until_ns;
        vec_push(&draft->marks.at[chain],
                 (struct host_mark){step->span.start_ns, step->thread, &pace->start});
        vec_push(&draft->marks.at[chain], (struct host_mark){end_ns, step->thread, &pace->end});
    }
}

static uint32_t add_join(struct graph *graph, uint32_t one, uint32_t other)
{
    if (one == NONE || other == NONE)
        return MIN(one, other);
    uint32_t join = graph_add_node(graph, (struct graph_node){.event = NONE, .kind = NODE_JOIN});
    graph_add_edge(graph, one, EDGE_ORDER, 0);
    graph_add_edge(graph, other, EDGE_ORDER, 0);
    graph_finish_join(graph, join);
    return join;
}

/* A node for the end of a step's compute, and of all that was computed before. */
static uint32_t add_computed(struct graph *graph, const struct thread_step *step, uint32_t before)
{
    const struct profile *profile = step->profile;
    uint32_t join = graph_add_node(graph, (struct graph_node){.event = NONE, .kind = NODE_JOIN});
    struct event last = NO_EVENT;
    struct index_range track = {0};
    graph_add_edge(graph, before, EDGE_ORDER, 0);
    for (uint32_t n = step->launches.first; n < step->launches.first + step->launches.count; n++) {
        struct index_range launches = graph->request.iterations->launches.at[n];
        for (uint32_t i = launches.first; i < launches.first + launches.count; i++) {
            struct event work = {profile, profile->launched.at[i]};
            if (event_class_of(work)->activity != ACTIVITY_COMPUTE)
                continue;
            if (work.id - track.first >= track.count || work.id < last.id) {
                graph_add_edge(graph, graph_work_node(graph, last), EDGE_ORDER, 0);
                track = profile->events.tracks.at[slices_track_of(&profile->events, work.id)];
            }
            last = work;
        }
    }
    graph_add_edge(graph, graph_work_node(graph, last), EDGE_ORDER, 0);
    graph_finish_join(graph, join);
    return join;
}

/* The earlier compute that the first of a thread's steps in the graph waits for; or NONE. */
static uint32_t computed_before(const struct graph *graph, const struct thread_step *step)
{
    if (step->period_start_ns == step->span.start_ns)
        return NONE;
    return graph_work_node(graph,
                           work_ended_last(step->profile, step->process, step->period_start_ns));
}

void draft_paces(struct graph_draft *draft)
{
    struct graph *graph = draft->graph;
    struct index_range steps = graph_thread_steps(&graph->request);
    MAP(uint32_t) computed = {0}; /* by thread */
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct thread_step *step =
            &graph->request.iterations->thread_steps.at[steps.first + i];
        struct pace *pace = &graph->paces.at[i];
        const uint32_t key[] = {step->profile->file_index, step->process, step->thread};
        uint32_t *latest = map_at(&computed, key, sizeof key, computed_before(graph, step));
        pace->start = add_join(graph, pace->start, *latest);
        *latest = add_computed(graph, step, *latest);
        pace->end = add_join(graph, pace->end, *latest);
        if (pace->start == NONE)
            pace->start = 0;
    }
    map_free(&computed);
}

static bool has_process(const struct scope *lanes, const struct profile *profile, uint32_t process)
{
    uint32_t gpu = profile->processes.at[process].rank_gpu;
    return !lanes || (gpu == NONE ? !lanes->gpus.count && scope_has_file(lanes, profile)
                                  : scope_has_gpu(lanes, profile, gpu));
}

bool graph_has_lanes_of(const struct graph *graph, const struct thread_step *step)
{
    return has_process(graph->request.lanes, step->profile, step->process);
}

void draft_end(struct graph_draft *draft)
{
    struct graph *graph = draft->graph;
    const struct scope *lanes = graph->request.lanes;
    graph->end = graph_add_node(graph, (struct graph_node){.event = NONE, .kind = NODE_JOIN});
    vec_each (file, &draft->files) {
        const struct track_nodes *runs = graph->runs.at[file->profile->file_index].at;
        vec_each (stream, &file->profile->streams) {
            bool is_wanted = !lanes || scope_has_gpu(lanes, file->profile, stream->gpu);
            for (uint32_t i = 0; is_wanted && i < stream->tracks.count; i++) {
                const struct track_nodes *run = &runs[stream->tracks.first + i];
                if (run->events.count)
                    graph_add_edge(graph, run->first_node + run->events.count - 1, EDGE_ORDER, 0);
            }
        }
    }
    vec_each (chain, &graph->chains)
        if (chain->nodes.count && has_process(lanes, chain->profile, chain_process(chain)))
            graph_add_edge(graph, chain->nodes.first + chain->nodes.count - 1, EDGE_ORDER, 0);
    graph_finish_join(graph, graph->end);
}
