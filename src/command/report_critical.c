#include "path_rows.h"
#include "reports.h"

static void add_notes(struct result *result, const struct graph *graph,
                      const struct path_totals *totals)
{
    if (!graph->launches)
        result_note(result, "no work in scope has its launch call in the profile, so the path "
                            "cannot follow a wait back to the host");
    if (totals->unmatched_ns > totals->ns / 100)
        result_note(result, "the peers of some communication are not in the profile, or could not "
                            "be matched, so the path cannot follow a wait for them");
    if (totals->inferred_ns > totals->ns / 20)
        result_note(result,
                    "%s of the path follows waits that the profile does not record, and that are "
                    "inferred from their times",
                    number_percent((double)totals->inferred_ns / (double)totals->ns).text);
    if (graph->dropped)
        result_note(result, "%s ran backwards in the recorded times, and the path leaves them out",
                    number_of(graph->dropped, "dependency").text);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct graph graph;
    struct path_goal goal;
    struct path_totals totals = {
        .grouping = (enum path_grouping)request_integer(request, "by", PATH_BY_CAUSE)};
    if (!path_open(&graph, &goal, graph_request_of(request), &request->scope, error)) {
        graph_free(&graph);
        return false;
    }
    bool has_path = span_length(goal.span) > 0;
    struct schedule recorded = {.graph = &graph};
    struct path_walker walker = {&recorded, path_totals_take, &totals,
                                 .finds_work_ranges = totals.grouping == PATH_BY_RANGE};
    struct buffer kinds = {0};
    if (has_path)
        path_walk(&walker, goal);
    path_totals_finish(&totals, totals.ns);
    if (has_path && request->scope.picked.count == 1)
        iteration_add_label(&kinds, request->scope.iterations, request->scope.picked.first);
    result_take_figure(result, NULL, "of", VALUE_PROSE, &kinds);
    path_totals_add_kinds(&kinds, &totals);
    result_add_figure(result, "span_ns", has_path ? "span" : NULL, VALUE_DURATION,
                      value_if(has_path, span_length(goal.span)));
    result_add_figure(result, "start_ns", has_path ? "from" : NULL, VALUE_TIME,
                      value_if(has_path, goal.span.start_ns));
    result_take_figure(result, "summary", "path", VALUE_PROSE, &kinds);
    result_add_figure(result, "dropped_edges", NULL, VALUE_COUNT,
                      value_if(has_path, graph.dropped));
    path_add_rows(result, &totals, true);
    if (has_path)
        add_notes(result, &graph, &totals);
    else
        report_explain_no_rows(result, request, GPU_WORK);
    path_walker_free(&walker);
    path_totals_free(&totals);
    graph_free(&graph);
    return true;
}

const struct command report_critical_command = REPORT(
    "critical", "the critical path of a step, a window or the run",
    .parameters = (const struct parameter[]){PATH_BY_PARAMETER, {0}}, .ignores = COMMON_EVENTS,
    .advice = "Use it for 'what bounds a step', with the iteration typical.", .run = run);
