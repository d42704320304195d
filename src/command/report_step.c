#include "analysis/host_code.h"
#include "analysis/stretch.h"
#include "graph/step_contrast.h"
#include "reports.h"

static const struct column columns[] = {
    {"kind", "kind", VALUE_TEXT, false},
    {"name", "name", VALUE_TEXT, false},
    {"delta_ns", "difference", VALUE_DELTA, false},
    {"ns", "this step", VALUE_DURATION, false},
    {"against_ns", "the other", VALUE_DURATION, false},
};

static void add_rows(struct result *result, const struct step_contrast *contrast)
{
    int64_t least_ns = result->is_for_people ? MAX(contrast->ns[0], contrast->ns[1]) / 1000 : 0;
    int64_t left_out = 0;
    vec_each (part, &contrast->parts) {
        const struct value row[LENGTH(columns)] = {
            value_of_text(part_kind_key(part->kind)), value_of_text(part->name),
            value_of(part->ns[0] - part->ns[1]), value_of(part->ns[0]), value_of(part->ns[1])};
        struct event event = part->example.profile
                                 ? part->example
                                 : iteration_event(contrast->iterations, contrast->steps[0]);
        if (llabs(part->ns[0] - part->ns[1]) >= least_ns || part == contrast->parts.at)
            report_add_event_row(result, row, event);
        else
            left_out++;
    }
    if (left_out)
        result_note(result,
                    "%s that differ by under 0.1%% of the step left out; JSON and CSV have all",
                    number_of(left_out, "row").text);
}

static void add_fields(struct result *result, const struct step_contrast *contrast,
                       const struct trace *trace)
{
    static const char *const groups[] = {"step", "against"};
    const struct iterations *iterations = contrast->iterations;
    struct buffer text = {0};
    step_contrast_describe(&text, contrast, trace);
    result_add_figure(result, "summary", "summary", VALUE_PROSE, value_of_text(text.at));
    result_add_figure(result, "rank", NULL, VALUE_ID,
                      contrast->on.subset ? value_of_rank(contrast->on) : UNKNOWN);
    result_add_figure(result, "gpu", NULL, VALUE_ID,
                      contrast->on.subset ? value_of_gpu(contrast->on) : UNKNOWN);
    for (size_t side = 0; side < LENGTH(groups); side++) {
        buffer_cut(&text, 0);
        iteration_add_name(&text, iterations, contrast->steps[side]);
        result_add_field(result, groups[side], (struct column){.key = "index", .type = VALUE_ID},
                         value_of_step(&iterations->names, contrast->steps[side]));
        result_add_field(result, groups[side], (struct column){.key = "name", .type = VALUE_TEXT},
                         value_of_text(text.at));
        result_add_field(result, groups[side], (struct column){.key = "ns", .type = VALUE_DURATION},
                         value_of(contrast->ns[side]));
        struct span span = contrast->on.subset
                               ? stretch_of_step(iterations, contrast->steps[side],
                                                 contrast->on.subset->profile, contrast->on.gpu)
                               : iterations->all.at[contrast->steps[side]].span;
        result_add_field(result, groups[side],
                         (struct column){.key = "start_ns", .type = VALUE_TIME},
                         value_of(span.start_ns));
    }
    if (contrast->on.subset)
        result_note(
            result,
            "a range or a wait counts only while %s is idle, so the rows add up to the step",
            trace_gpu_name(trace, contrast->on.subset->profile, contrast->on.gpu).text);
    buffer_free(&text);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct index_range picked = {0};
    const struct iterations *iterations =
        report_iterations_in_scope(request, result, &picked, error);
    const char *other = request_text(request, "against", NULL);
    if (!iterations)
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    if (!picked.count) {
        result_add_figure(result, "summary", NULL, VALUE_PROSE, UNKNOWN);
        return true;
    }
    uint32_t index = picked.first;
    for (size_t i = iterations->by_slowness.count; i-- > 0;)
        if (iteration_in_scope(iterations, iterations->by_slowness.at[i], &request->scope))
            index = iterations->by_slowness.at[i];
    struct index_range against = {step_contrast_partner(iterations, index), 1};
    if (other && !iterations_pick(iterations, other, &against, error))
        return error_context(error, "--against");
    if (against.count > 1)
        return error_usage(error, "--against takes one step, and '%s' is %u", other, against.count);
    if (against.first == NONE) {
        result_add_figure(result, "summary", NULL, VALUE_PROSE, UNKNOWN);
        result_note(result, "there is no other steady step to set this one against");
        return true;
    }
    struct step_contrast contrast;
    step_contrast_make(&contrast, &request->selection, iterations, index, against.first);
    host_code_read_samples(iteration_event(iterations, index).profile, &request->load);
    add_fields(result, &contrast, request->trace);
    add_rows(result, &contrast);
    if (picked.count > 1)
        result_note(result, "this is the slowest step in scope; --iteration picks another");
    if (iterations->all.at[index].period_ns < 0 || iterations->all.at[against.first].period_ns < 0)
        result_note(result,
                    "one of the two is the last of its loop, and lacks the time up to a next step");
    if (scope_picks_events(&request->scope))
        result_note(result, "all of both steps is counted; a filter has no part in this report");
    step_contrast_free(&contrast);
    return true;
}

const struct command report_step_command = REPORT(
    "step", "why one step takes longer than a typical one",
    .parameters =
        (const struct parameter[]){{"against", PARAMETER_TEXT, "N|NAME",
                                    .help = "the step to compare with (default: a typical one)"},
                                   {0}},
    .ignores = COMMON_EVENTS, .advice = "Use it for 'why is this step slow'.",
    .shown_to = FRONT_MCP | FRONT_ASK, .run = run);
