#include "command/diff.h"

#include <strings.h>

#include "base/file.h"
#include "command/registry.h"
#include "path_rows.h"
#include "session/baselines.h"

enum { MOST_NAMES = 10 };

/* Leaves the run before in the request. Where that is open already, all paths are the run after. */
static bool split_paths(struct request *request, vec_text *after, struct error *error)
{
    vec_text words = request->paths;
    size_t vs = request->session ? words.count : 0;
    while (vs < words.count && strcasecmp(words.at[vs], "vs") != 0)
        vs++;
    bool has_vs = vs < words.count;
    size_t before = has_vs ? vs : !request->session;
    if (has_vs ? !vs || vs + 1 == words.count : before && words.count > 2)
        return error_usage(
            error, "diff takes BEFORE AFTER; for jobs of several files, BEFORE... vs AFTER...");
    bool valid = true;
    request->paths = (vec_text){0};
    for (size_t i = 0; valid && i < words.count; i++)
        valid =
            i == vs || tuning_add_path(i < before ? &request->paths : after, words.at[i], error);
    vec_text_free(&words);
    return valid;
}

static void add_side(struct result *result, const struct diff *diff, enum side_name side)
{
    const char *group = side == BEFORE ? "before" : "after";
    const struct request *own = diff->sides[side];
    const struct comparison *comparison = &diff->comparison;
    const struct statistics *steps = &comparison->differences.at[0].each[side];
    const vec_text *paths = &own->workspace->paths;
    struct buffer text = {0};
    if (baseline_is(own->session))
        buffer_format(&text, BASELINE_PREFIX "%s", file_name(own->session->folder));
    else
        buffer_add(&text, paths->at[0]);
    if (paths->count > 1)
        buffer_format(&text, " and %zu more", paths->count - 1);
    if (comparison->has_steps)
        buffer_format(&text, " · %s, from %s to %s", number_of(steps->count, "steady step").text,
                      duration_text(steps->least).text, duration_text(steps->most).text);
    result_take_figure(result, NULL, group, VALUE_TEXT, &text);
    result_add_field(result, group, (struct column){.key = "path", .type = VALUE_TEXT},
                     value_of_text(paths->at[0]));
    result_add_field(result, group, (struct column){.key = "steps", .type = VALUE_COUNT},
                     value_of((int64_t)comparison->steps[side].count));
    result_add_field(result, group, (struct column){.key = "step_ns", .type = VALUE_DURATION},
                     value_if(comparison->has_steps, number_rounded(steps->mean)));
}

static void add_fields(struct result *result, const struct diff *diff, const struct round *round)
{
    const struct comparison *comparison = &diff->comparison;
    double change = comparison->obstacles.count ? NAN : comparison->differences.at[0].change.share;
    bool has_gate = !isnan(diff->gate);
    struct buffer text = {0};
    result_add_figure(result, "verdict", NULL, VALUE_TEXT, value_of_text(diff_verdict(diff)));
    result_add_figure(result, "reason", NULL, VALUE_TEXT, value_of_text(comparison->reason));
    diff_add_summary(&text, diff);
    result_take_figure(result, "summary", "verdict", VALUE_PROSE, &text);
    result_add_figure(result, "change", NULL, VALUE_CHANGE, value_of_real(change));
    if (has_gate)
        buffer_format(&text, "%s, at %g%%", diff_passes(diff) ? "passed" : "FAILED",
                      100 * diff->gate);
    result_take_figure(result, NULL, "gate", VALUE_TEXT, &text);
    result_add_figure(result, "gate_passed", NULL, VALUE_FLAG,
                      value_if(has_gate, diff_passes(diff)));
    diff_add_metric(&text, diff, round);
    result_take_figure(result, "metric", "metric", VALUE_PROSE, &text);
    diff_add_prediction(&text, diff, round);
    result_take_figure(result, "prediction", "predicted", VALUE_PROSE, &text);
    result_add_figure(result, "predicted_ns", NULL, VALUE_DURATION, diff_predicted_ns(diff, round));
    result_add_figure(result, "steps_needed", NULL, VALUE_COUNT,
                      value_if(comparison->steps_needed, comparison->steps_needed));
    if (comparison->has_steps)
        iterations_add_rule(&text, diff->sides[BEFORE]->iterations);
    result_take_figure(result, "step_rule", "steps from", VALUE_TEXT, &text);
    add_side(result, diff, BEFORE);
    add_side(result, diff, AFTER);
}

static void warn_of_run(struct result *result, const struct session *session, const char *side)
{
    struct rounds rounds;
    struct buffer text = {0};
    rounds_open(&rounds, session);
    buffer_format(&text, "the run %s ", side);
    if (tuning_add_run_fault(&text, rounds.run))
        result_warn(result, text.at);
    buffer_free(&text);
    rounds_close(&rounds);
}

static void add_notes(struct result *result, const struct diff *diff)
{
    const struct comparison *comparison = &diff->comparison;
    for (size_t i = 1; i < comparison->obstacles.count; i++)
        result_note(result, "also, %s", comparison->obstacles.at[i]);
    if (comparison->obstacles.count)
        result_note(result,
                    "if that is the very change to be judged, --assume-comparable gives a verdict");
    vec_text_copy(&result->notes, &comparison->cautions);
    if (comparison->differences.at[0].change.share != 0 && !comparison->reason &&
        isnan(comparison->differences.at[0].change.low))
        result_note(result,
                    "with one figure for each run, the noise is unknown; compare several steps");
    for (size_t side = 0; side < SIDES; side++) {
        warn_of_run(result, diff->sides[side]->session, side == BEFORE ? "before" : "after");
        vec_each (note, &diff->sides[side]->selection.notes)
            result_note(result, "%s: %s", side == BEFORE ? "before" : "after", *note);
        result_warn_each(result, &diff->sides[side]->trace->warnings);
        result_warn_each(result, &diff->sides[side]->session->warnings);
    }
}

/* A baseline is shared by many changes, and so has no rounds. */
static void record(struct result *result, struct rounds *rounds, const struct diff *diff)
{
    struct error problem;
    struct buffer next = {0};
    if (baseline_is(rounds->session))
        return;
    if (!request_check_session(diff->sides[BEFORE], &problem) ||
        !diff_record(rounds, diff, &problem)) {
        error_set_context(&problem, "the diff is not kept");
        result_warn(result, problem.message);
    } else if (isnan(diff->gate)) {
        buffer_add(&next, "next: ");
        tuning_add_next(&next, rounds);
        vec_push(&result->notes, buffer_take(&next));
    }
}

/* With --output, this warning is all that the log of a CI job shows of the verdict. */
static void warn_of_gate(struct result *result, const struct diff *diff)
{
    struct buffer text = buffer_of("the gate failed; ");
    diff_add_summary(&text, diff);
    vec_push(&result->warnings, buffer_take(&text));
}

static bool add_rows(struct result *result, const struct diff *diff, struct error *error)
{
    enum { BY_NAME, BY_ITERATION, BY_FUNCTION };
    const struct request *request = diff->sides[BEFORE];
    int64_t by = request_integer(request, "by", BY_NAME);
    if (by == BY_FUNCTION)
        return diff_add_samples(result, diff, error);
    if (by == BY_ITERATION)
        diff_add_steps(result, diff);
    else
        diff_add_rows(result, diff,
                      result->is_for_people && !request_find(request, "all") ? MOST_NAMES : 0);
    diff_note_samples(result, diff);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct request after = {0};
    struct rounds rounds = {0};
    struct diff diff = {0};
    vec_text paths = {0};
    bool made = split_paths(request, &paths, error) && request_open_session(request, error);
    if (made)
        rounds_open(&rounds, request->session);
    made = made && (paths.count || tuning_find_after(&rounds, &paths, error)) &&
           request_open(request, error) && request_open_alike(&after, request, &paths, error) &&
           diff_make(&diff, request, &after, error);
    if (made && request_find(request, "scale")) {
        diff.prediction = tuning_predict(request, request, error);
        made = diff.prediction != NULL;
    }
    if (made) {
        add_fields(result, &diff, rounds_current(&rounds));
        made = add_rows(result, &diff, error);
    }
    if (made) {
        add_notes(result, &diff);
        record(result, &rounds, &diff);
        result->exit_code = !diff_passes(&diff);
        if (result->exit_code && request_find(request, "output"))
            warn_of_gate(result, &diff);
    }
    comparison_free(&diff.comparison);
    json_decref(diff.prediction);
    rounds_close(&rounds);
    request_free(&after);
    vec_text_free(&paths);
    return made;
}

static const struct parameter parameters[] = {
    {"gate", PARAMETER_PERCENT, "PERCENT",
     .help = "exit 1 unless a slowdown over PERCENT is ruled out"},
    {"by", PARAMETER_CHOICE, .choices = CHOICES("name", "iteration", "function"),
     .help = "what each row stands for"},
    {"native", PARAMETER_FLAG, .help = "compare native samples, though there are Python ones"},
    {"all", PARAMETER_FLAG, .help = "also list kernels and ranges that hardly changed"},
    {"assume-comparable", PARAMETER_FLAG, .help = "give a verdict even if hardware or work differ"},
    SCALE_PARAMETER(false, "show what whatif predicts from the run before"),
    {0},
};

const struct command diff_command = {
    .name = "diff",
    .shown_to = FRONT_MCP,
    .summary = "compare two runs, with a verdict on step time",
    .usage = "BEFORE AFTER [flags]\n"
             "       nsyscope diff BEFORE... vs AFTER...   for jobs of several files\n"
             "       nsyscope diff baseline:NAME AFTER\n"
             "       nsyscope diff SESSION                 against its latest capture",
    .group = GROUP_TUNE,
    .takes_other_run = true,
    .advice = "paths is [before, after], or for jobs [before..., \"vs\", after...]. The user "
              "captures the run after.",
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_PATHS,
    .parameters = parameters,
    .run = run,
};
