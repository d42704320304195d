#include "command/registry.h"
#include "path_rows.h"

static const struct column scaling_columns[] = {
    {.key = "pattern", .type = VALUE_TEXT},
    {.key = "factor", .type = VALUE_REAL},
    {.key = "events", .type = VALUE_COUNT},
};

/* "sgemm × 0.13: 4,050 kernels", for people, and the same as an item for programs. */
static void add_scaling(struct result *result, const struct scaling *scaling, const char *title,
                        const struct profile *profile, bool was_applied)
{
    struct buffer counts = {0};
    struct buffer text = {0};
    int64_t events = 0;
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++) {
        const char *noun = event_kinds[kind].noun ? event_kinds[kind].noun : "overhead record";
        if (scaling->counts[kind])
            buffer_add_item(&counts, ", ",
                            number_of(scaling->counts[kind], profile_words(profile, noun)).text);
        events += scaling->counts[kind];
    }
    buffer_format(&text, "%.160s × %g", scaling->pattern, scaling->factor);
    if (was_applied)
        buffer_format(&text, ", on %s in the replay", events ? counts.at : "nothing");
    result_take_figure(result, NULL, title, VALUE_PROSE, &text);
    const struct value item[LENGTH(scaling_columns)] = {value_of_text(scaling->pattern),
                                                        value_of_real(scaling->factor),
                                                        value_if(was_applied, events)};
    result_add_item(result, "scaled", scaling_columns, item, LENGTH(item));
    if (was_applied && !events)
        result_note(result,
                    "what '%s' matches lies outside the part that was replayed; --span replays "
                    "the whole run",
                    scaling->pattern);
    buffer_free(&counts);
}

static void add_times(struct result *result, const struct prediction *prediction)
{
    const struct trial *trial = &prediction->trial;
    int64_t before_ns = prediction->before_ns;
    int64_t after_ns = prediction->after_ns;
    struct buffer text = {0};
    result_add_figure(result, "before_ns", NULL, VALUE_DURATION,
                      value_if(before_ns >= 0, before_ns));
    result_add_figure(result, "after_ns", NULL, VALUE_DURATION, value_if(after_ns >= 0, after_ns));
    result_add_figure(result, "replay_error", NULL, VALUE_SHARE,
                      trial_error(trial) < 0 ? UNKNOWN : value_of_real(trial_error(trial)));
    result_add_figure(result, "steps", NULL, VALUE_COUNT,
                      value_if(trial->steps.count, (int64_t)trial->steps.count));
    if (before_ns >= 0) {
        buffer_format(&text, "%s, ", duration_text(before_ns).text);
        prediction_add_basis(&text, prediction);
    }
    result_take_figure(result, NULL, "before", VALUE_PROSE, &text);
    if (after_ns < 0)
        buffer_format(&text, "unknown, because %s", buffer_text(&trial->refusal));
    else
        buffer_format(
            &text, "%s (%s), an estimate; the unchanged replay is %.2g%% off",
            duration_text(after_ns).text,
            number_change((double)(after_ns - before_ns) / (double)MAX(before_ns, 1)).text,
            round(trial_error(trial) * 1e4) / 100);
    result_take_figure(result, "summary", "after", VALUE_PROSE, &text);
}

static void add_kinds(struct result *result, const struct prediction *prediction)
{
    static const struct column columns[] = {{.key = "kind", .type = VALUE_TEXT},
                                            {.key = "steps", .type = VALUE_COUNT},
                                            {.key = "before_ns", .type = VALUE_DURATION},
                                            {.key = "after_ns", .type = VALUE_DURATION}};
    struct buffer text = {0};
    result_add_list(result, "kinds");
    vec_each (each, &prediction->kinds) {
        const char *name = prediction->trial.graph.request.iterations->kinds.at[each->kind].name;
        const struct value item[LENGTH(columns)] = {value_of_text(name), value_of(each->steps),
                                                    value_of(each->before_ns),
                                                    value_of(each->after_ns)};
        result_add_item(result, "kinds", columns, item, LENGTH(item));
        buffer_format(&text, "%s, %s: from %s to %s", name, number_of(each->steps, "step").text,
                      duration_text(each->before_ns).text, duration_text(each->after_ns).text);
        result_take_figure(result, NULL, each == prediction->kinds.at ? "by kind" : "and",
                           VALUE_PROSE, &text);
    }
}

/* People who scale a range often mean its GPU work. */
static void hint_at_launched(struct result *result, const struct prediction *prediction,
                             const vec_scalings *scalings)
{
    vec_each (scaling, scalings)
        if (scaling->counts[EVENT_RANGE] && prediction->path.host_ns < prediction->path.ns / 2 &&
            llabs(prediction->after_ns - prediction->before_ns) < prediction->before_ns / 20)
            result_note(result,
                        "of a range, only the host's own time is scaled; gpu:%.80s=%g scales the "
                        "GPU work that it launches",
                        scaling->pattern, scaling->factor);
}

static void describe(struct result *result, const struct prediction *prediction,
                     const vec_scalings *scalings, const struct profile *profile)
{
    struct buffer kinds = {0};
    result_add_list(result, "scaled");
    vec_each (scaling, scalings)
        add_scaling(result, scaling, scaling == scalings->at ? "what if" : "and", profile,
                    prediction->after_ns >= 0);
    add_times(result, prediction);
    add_kinds(result, prediction);
    path_totals_add_kinds(&kinds, &prediction->path);
    result_take_figure(result, NULL, "new path", VALUE_PROSE, &kinds);
    path_add_rows(result, &prediction->path, false);
    if (prediction->after_ns < 0 && !result->is_for_people)
        result_note(result, "nothing is predicted, because %s", prediction->trial.refusal.at);
    hint_at_launched(result, prediction, scalings);
    vec_each (caution, &prediction->cautions)
        result_note(result, "%s", *caution);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct prediction prediction;
    vec_scalings scalings = {0};
    if (!request_find(request, "scale"))
        return error_usage(error, "whatif needs --scale PATTERN=FACTOR, as in --scale gemm=0.5");
    bool is_made =
        request_predict(&prediction, &scalings, request, request,
                        (enum path_grouping)request_integer(request, "by", PATH_BY_CAUSE), error);
    if (is_made)
        describe(result, &prediction, &scalings, trace_first(request->trace));
    prediction_free(&prediction);
    scalings_free(&scalings);
    return is_made;
}

static const struct parameter parameters[] = {
    SCALE_PARAMETER(true, "scale what PATTERN names; or family:gemm, gpu:RANGE, rank:5"),
    {"span", PARAMETER_FLAG, .help = "predict all of the time in scope, and not a steady step"},
    PATH_BY_PARAMETER,
    {0},
};

const struct command whatif_command = {
    .name = "whatif",
    .shown_to = FRONT_MCP | FRONT_ASK,
    .summary = "predict a step's time if some of it took less or more",
    .group = GROUP_TUNE,
    .advice = "Use it for 'what would X gain'. A factor of 0.5 halves a time, and 0 removes it.",
    .ignores = COMMON_EVENTS,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
