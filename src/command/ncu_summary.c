#include "base/file.h"
#include "command/ncu.h"
#include "command/registry.h"

static const struct column columns[] = {
    {"launch", "#", VALUE_ID, false},
    {NULL, "kernel", VALUE_TEXT, false},
    {.key = "kernel", .type = VALUE_TEXT},
    {"duration_ns", "duration", VALUE_DURATION, false},
    {"duration_change", "change", VALUE_CHANGE, false},
    {"compute_share", "compute", VALUE_SHARE, false},
    {"memory_share", "memory", VALUE_SHARE, false},
    {"occupancy", "occupancy", VALUE_SHARE, false},
    {"estimated_speedup", "est. gain", VALUE_SHARE, false},
    {"bound", "verdict", VALUE_TEXT, false},
    {"nvtx", "NVTX", VALUE_TEXT, false},
    {"grid", "grid", VALUE_TEXT, false},
    {"block", "block", VALUE_TEXT, false},
    {"waves", "waves", VALUE_REAL, false},
    {"advice", "advice", VALUE_TEXT, false},
    {"report", "report", VALUE_TEXT, false},
};

static void add_launch(struct result *result, const struct picked_launches *picked)
{
    struct ncu_launch *launch = picked->launch;
    const struct ncu_advice *best = launch_best_advice(launch);
    double ns = ncu_number(launch, METRIC_DURATION);
    struct short_text grid = launch_shape(launch->grid);
    struct short_text block = launch_shape(launch->block);
    struct buffer path = {0};
    launch_add_path(&path, launch, result->is_for_people ? " › " : " > ");
    const struct value row[LENGTH(columns)] = {
        value_of(picked->number),
        value_of_text(launch->function),
        value_of_text(launch->name),
        value_if(!isnan(ns), number_rounded(isnan(ns) ? 0 : ns)),
        value_of_real(picked->baseline ? ns / ncu_number(picked->baseline, METRIC_DURATION) - 1
                                       : NAN),
        value_of_real(ncu_number(launch, METRIC_COMPUTE) / 100),
        value_of_real(ncu_number(launch, METRIC_MEMORY) / 100),
        value_of_real(ncu_number(launch, METRIC_OCCUPANCY) / 100),
        value_of_real(best && best->is_global ? best->speedup / 100 : NAN),
        value_of_text(launch_bound(launch)),
        value_of_text(path.at),
        value_of_text(launch->has_shape ? grid.text : NULL),
        value_of_text(launch->has_shape ? block.text : NULL),
        value_of_real(ncu_number(launch, "launch__waves_per_multiprocessor")),
        value_of_text(best ? best->headline : NULL),
        value_of_text(result->is_for_people ? file_name(launch->report->path)
                                            : launch->report->path),
    };
    result_add_row(result, row, &(struct place){0, picked->number, SPAN_NONE, NONE});
    buffer_free(&path);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct picked_launches picked;
    bool has_ranges = false;
    if (!launches_pick(&picked, request, result, "", error))
        return false;
    vec_each (number, &picked.numbers)
        has_ranges = has_ranges || picked.set->launches.at[*number]->ranges.count;
    result_set_columns(result, columns, LENGTH(columns));
    if (!picked.baseline)
        result_hide_column(result, "duration_change");
    if (!has_ranges)
        result_hide_column(result, "nvtx");
    if (picked.set->reports.count == 1)
        result_hide_column(result, "report");
    while (launches_next(&picked))
        if (result_wants_row(result))
            add_launch(result, &picked);
    if (picked.numbers.count && !launch_bound(picked.set->launches.at[picked.numbers.at[0]]))
        result_note(result,
                    "throughputs were not collected: ncu --section SpeedOfLight, or --set full");
    return launches_finish(&picked, error);
}

const struct command ncu_summary_command =
    NCU_PAGE("summary", "list each launch with its verdict",
             .parameters = (const struct parameter[]){LAUNCH_PARAMETERS, BASELINE_PARAMETER, {0}},
             .advice = "Start here for a .ncu-rep; its launch numbers are for the other ncu tools.",
             .run = run);
