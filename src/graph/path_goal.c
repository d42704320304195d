/* Where the path through a step, a window or the run ends, and the graph that it needs. */
#include "graph/path.h"

/* A window's path is walked from at least this much later, by when it has joined the run's. */
#define LOOK_AHEAD_NS (200 * MILLISECOND_NS)

/* A job's period runs from the earliest start to the earliest end, as in steps/join.c. */
struct path_goal path_goal_of_step(const struct schedule *schedule, uint32_t index)
{
    const struct graph *graph = schedule->graph;
    const struct iterations *iterations = graph->request.iterations;
    const struct iteration *iteration = &iterations->all.at[index];
    uint32_t first = iterations->all.at[graph->request.steps.first].thread_steps.first;
    struct index_range own = iteration->thread_steps;
    bool has_period = iteration->period_ns >= 0;
    struct path_goal goal = {NONE, SPAN_NONE};
    for (int attempt = 0; attempt < 2 && goal.node == NONE; attempt++) {
        for (uint32_t i = own.first; i < own.first + own.count; i++) {
            const struct thread_step *step = &iterations->thread_steps.at[i];
            struct pace pace = graph->paces.at[i - first];
            int64_t end_ns = schedule_time(schedule, pace.end);
            if ((has_period && step->period_end_ns == NO_TIME) ||
                (!attempt && !graph_has_lanes_of(graph, step)))
                continue;
            goal.span.start_ns = MIN(goal.span.start_ns, schedule_time(schedule, pace.start));
            if (goal.node == NONE || (end_ns < goal.span.end_ns) == has_period) {
                goal.node = pace.end;
                goal.span.end_ns = end_ns;
            }
        }
    }
    return goal;
}

/* Ranks are out of step, so the graph has a step more at either end. */
static bool open_steps(struct graph *graph, struct path_goal *goal, struct graph_request request,
                       struct index_range steps, struct error *error)
{
    const struct iteration *all = request.iterations->all.at;
    uint32_t last = steps.first + steps.count - 1;
    uint32_t first = steps.first - (steps.first && all[steps.first - 1].period_ns >= 0);
    bool has_next = all[last].period_ns >= 0 && last + 1 < request.iterations->all.count;
    request.steps = (struct index_range){first, last + has_next + 1 - first};
    if (!graph_build(graph, &request, error))
        return false;
    struct schedule recorded = {.graph = graph};
    *goal = path_goal_of_step(&recorded, last);
    goal->span.start_ns = path_goal_of_step(&recorded, steps.first).span.start_ns;
    return true;
}

bool path_open(struct graph *graph, struct path_goal *goal, struct graph_request request,
               const struct scope *scope, struct error *error)
{
    struct span extent = graph_extent(request.trace);
    struct span window = scope->trimmed ? span_common(scope->window, extent) : extent;
    *graph = (struct graph){0};
    *goal = (struct path_goal){0, SPAN_NONE};
    if (!span_length(window))
        return true;
    if (scope->picked.count) {
        request.iterations = scope->iterations;
        if (!open_steps(graph, goal, request, scope->picked, error))
            return false;
        goal->span = span_common(goal->span, scope->trimmed ? scope->window : SPAN_ALL);
        return true;
    }
    request.window = window;
    request.window.end_ns =
        MIN(window.end_ns + CLAMP(span_length(window), LOOK_AHEAD_NS, 10 * LOOK_AHEAD_NS),
            extent.end_ns + 1);
    if (!graph_build(graph, &request, error))
        return false;
    window.end_ns = MIN(window.end_ns, graph->nodes.at[graph->end].time_ns);
    *goal = (struct path_goal){graph->end, window};
    return true;
}
