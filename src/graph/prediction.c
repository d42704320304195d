#include "graph/prediction.h"

#include "analysis/steady.h"

/* Where the scope picks no steps, this many operations stand for a long run. */
enum { SAMPLED_OPERATIONS = 200000 };

/* Rare stalls are left out, unless they were asked for. */
static vec_u32 steps_for(const struct iterations *iterations, const struct scope *scope)
{
    vec_u32 steps = steady_steps(iterations, scope);
    steady_drop_stalls(iterations, &steps);
    bool has_steady = steps.count > 0;
    for (uint32_t i = 0; !has_steady && i < scope->picked.count; i++)
        if (iteration_in_scope(iterations, scope->picked.first + i, scope))
            vec_push(&steps, scope->picked.first + i);
    return steps;
}

bool prediction_make(struct prediction *prediction, const struct prediction_request *request,
                     vec_scalings *scalings, struct error *error)
{
    const struct scope *scope = request->scope;
    const struct iterations *iterations = request->graph.iterations;
    struct trial *trial = &prediction->trial;
    vec_u32 steps = request->is_of_span ? (vec_u32){0} : steps_for(iterations, scope);
    struct trial_request wanted = {request->graph, &steps,
                                   scope->picked.count ? INT64_MAX : SAMPLED_OPERATIONS};
    struct span *window = &wanted.graph.window;
    *window = graph_extent(request->graph.trace);
    if (scope->trimmed)
        *window = span_common(*window, scope->window);
    if (scope->picked.count)
        *window = span_common(*window, iterations_extent(iterations, scope->picked));
    *prediction =
        (struct prediction){.before_ns = -1, .after_ns = -1, .path.grouping = request->grouping};
    bool is_open = trial_open(trial, &wanted, error);
    vec_free(&steps);
    if (is_open && trial->recorded_ns > 0)
        prediction->before_ns = trial_before_ns(trial);
    if (!is_open || trial->refusal.count)
        return is_open;
    struct schedule schedule = {.graph = &trial->graph};
    scalings_apply(scalings, &schedule);
    schedule_replay(&schedule);
    prediction->after_ns = trial_after_ns(trial, &schedule);
    prediction->kinds = trial_times_by_kind(trial, &schedule);
    trial_walk(trial, &schedule, &prediction->path);
    trial_add_cautions(&prediction->cautions, trial, &schedule, &prediction->path);
    path_totals_finish(&prediction->path, prediction->after_ns);
    schedule_free(&schedule);
    return true;
}

void prediction_free(struct prediction *prediction)
{
    trial_free(&prediction->trial);
    path_totals_free(&prediction->path);
    vec_free(&prediction->kinds);
    vec_text_free(&prediction->cautions);
}

void prediction_add_basis(struct buffer *out, const struct prediction *prediction)
{
    const struct graph *graph = &prediction->trial.graph;
    const vec_u32 *steps = &prediction->trial.steps;
    if (steps->count == 1) {
        iteration_add_label(out, graph->request.iterations, *steps->at);
    } else if (steps->count) {
        buffer_format(out, "the mean of %s, from %s to %s",
                      number_of((int64_t)steps->count, "steady step").text,
                      iteration_key(graph->request.iterations, *steps->at).text,
                      iteration_key(graph->request.iterations, *vec_last(steps)).text);
    } else if (graph->nodes.count) {
        buffer_format(
            out, "the span from %s to %s",
            duration_text_in(graph->nodes.at->time_ns, SECOND_NS, MICROSECOND_NS).text,
            duration_text_in(graph->nodes.at[graph->end].time_ns, SECOND_NS, MICROSECOND_NS).text);
    }
}
