#include "command/registry.h"
#include "command/run_summary.h"
#include "page_rows.h"
#include "view/step_strip.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},        {"iteration", "iteration", VALUE_TEXT, false},
    {"start_ns", "start", VALUE_TIME, false},   {.key = "end_ns", .type = VALUE_TIME},
    {"time_ns", "time", VALUE_DURATION, false}, {.key = "height", .type = VALUE_SHARE},
    {.key = "colour", .type = VALUE_ID},
};

static void add_bars(struct result *result, const struct step_strip *strip)
{
    const struct iterations *iterations = strip->iterations;
    double full_ns = step_strip_full_height_ns(strip);
    vec_each (bar, strip->bars) {
        uint32_t end =
            bar == vec_last(strip->bars) ? (uint32_t)iterations->all.count : bar[1].first;
        struct span span =
            iterations_window(iterations, (struct index_range){bar->first, end - bar->first});
        int64_t ns = iteration_time_ns(&iterations->all.at[bar->slowest]);
        struct short_text key = iteration_key(iterations, bar->slowest);
        struct buffer name = {0};
        iteration_add_title(&name, iterations, bar->slowest);
        const struct value row[LENGTH(columns)] = {
            value_of_text(name.at),
            value_of_text(key.text),
            value_of(span.start_ns),
            value_of(span.end_ns),
            value_of(ns),
            value_of_real(MIN((double)ns / full_ns, 1)),
            value_of(page_colour(step_strip_ink(strip, bar, &page_theme)))};
        if (result_wants_row(result))
            result_add_row(result, row, NULL);
        buffer_free(&name);
    }
}

bool overview_tabulate(struct result *result, struct request *request, struct error *error)
{
    struct run_summary summary = {0};
    struct headline *headline = &summary.headline;
    if (!request_iterations(request, error) || !run_summary_make(&summary, request, error))
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    result_take_figure(result, "bound", "bound", VALUE_PROSE, &headline->bound);
    result_take_figure(result, "stall", "stall", VALUE_PROSE, &headline->stall);
    result_take_figure(result, "finding", "finding", VALUE_PROSE, &headline->finding);
    result_add_figure(result, "findings", NULL, VALUE_COUNT,
                      value_if(headline->is_of_all, (int64_t)headline->findings.count));
    result_add_figure(result, "steps", "steps", VALUE_COUNT,
                      value_of((int64_t)request->iterations->all.count));
    add_bars(result,
             &(struct step_strip){.iterations = request->iterations, .bars = &summary.bars});
    run_summary_free(&summary);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    return overview_tabulate(result, request, error);
}

const struct command page_overview_command = {
    .name = "page overview",
    .summary = "give the first screen's sentence, and a bar for each step",
    .hidden_from = ONLY_FOR_PAGE,
    .ignores = COMMON_SCOPE,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .run = run,
};
