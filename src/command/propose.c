#include <strings.h>

#include "base/text.h"
#include "command/registry.h"
#include "command/tuning.h"
#include "path_rows.h"

/* Whether `word` is the id that one GPU would have for a finding on several. */
static bool is_one_of(const json_t *finding, const char *word)
{
    const char *id = document_get_text(finding, "id", "");
    size_t length = strlen(id);
    return tuning_integer(finding, "gpus").integer > 1 && !strncasecmp(id, word, length) &&
           (text_starts_with(word + length, "-gpu") || text_starts_with(word + length, "-rank"));
}

/* Finds a finding by its number, its id, or the start of an id. Lists such ids in `meant`. */
static json_t *find(const json_t *findings, const char *word, struct buffer *meant)
{
    int64_t number = 0;
    json_t *found = NULL;
    size_t matches = 0;
    buffer_cut(meant, 0);
    if (number_parse(word + (*word == '#'), &number))
        return number > 0 ? json_array_get(findings, (size_t)number - 1) : NULL;
    for (size_t i = 0; *word && i < json_array_size(findings); i++) {
        const char *id = document_get_text(json_array_get(findings, i), "id", "");
        if (!strcasecmp(id, word) || is_one_of(json_array_get(findings, i), word))
            return json_array_get(findings, i);
        if (!strncasecmp(id, word, strlen(word))) {
            found = json_array_get(findings, i);
            buffer_format(meant, "%s%s", matches++ ? ", " : "", id);
        }
    }
    return matches == 1 ? found : NULL;
}

static void refuse(const json_t *findings, const char *word, const struct buffer *meant,
                   struct error *error)
{
    struct buffer all = {0};
    for (size_t i = 0; i < json_array_size(findings); i++)
        buffer_format(&all, "%s%zu %s", i ? ", " : "", i + 1,
                      document_get_text(json_array_get(findings, i), "id", ""));
    const char *scope = document_get_text(json_array_get(findings, 0), "scope", "");
    if (meant->count)
        error_set(error, ERROR_USAGE, "'%s' could be any of %s", word, meant->at);
    else
        error_set(error, ERROR_USAGE, "there is no finding '%s'; diagnose%s%s found %s", word,
                  *scope ? " " : "", scope, all.count ? all.at : "none");
    buffer_free(&all);
}

/* A number is one in the list that the user last saw. An id may come from any diagnosis. */
static json_t *choose(struct request *request, const struct rounds *rounds, struct error *error)
{
    const char *word = request_trimmed(request, "finding");
    const json_t *findings = tuning_findings(rounds);
    struct buffer meant = {0};
    json_t *finding = json_incref(find(findings, word, &meant));
    int64_t number = 0;
    bool tries_anew = !finding && !meant.count && (!findings || !number_parse(word, &number));
    json_t *fresh = NULL;
    if (tries_anew && request_open(request, error) && request_select(request, error))
        fresh = tuning_diagnose(request, error);
    if (fresh) {
        finding = json_incref(find(json_object_get(fresh, "findings"), word, &meant));
        findings = findings ? findings : json_object_get(fresh, "findings");
    }
    if (!finding && (fresh || !tries_anew))
        refuse(findings, word, &meant, error);
    if (finding && fresh && !tuning_keep_findings(request->session, fresh, error)) {
        json_decref(finding);
        finding = NULL;
    }
    json_decref(fresh);
    buffer_free(&meant);
    return finding;
}

static void describe(struct result *result, const struct rounds *rounds)
{
    static const struct column columns[] = {
        {"round", "round", VALUE_ID, false},
        {"title", "finding", VALUE_TEXT, false},
        {.key = "finding", .type = VALUE_TEXT},
        {.key = "gain_ns", .type = VALUE_DURATION},
        {.key = "step_gain_ns", .type = VALUE_DURATION},
        {.key = "metric", .type = VALUE_TEXT},
        {"change", "change", VALUE_PROSE, false},
        {NULL, "gain", VALUE_PROSE, false},
        {"prediction", "predicted", VALUE_PROSE, false},
        {.key = "predicted_ns", .type = VALUE_DURATION},
        {NULL, "metric", VALUE_PROSE, false},
        {"verify", "verify", VALUE_CODE, false},
        {"run", "it runs", VALUE_CODE, false},
    };
    const struct round *round = rounds_last(rounds);
    const json_t *finding = json_object_get(round->stages[STAGE_PROPOSAL], "finding");
    struct buffer texts[5] = {0};
    const json_t *prediction = json_object_get(round->stages[STAGE_PROPOSAL], "prediction");
    tuning_add_prediction(&texts[4], prediction);
    tuning_add_gain(&texts[0], finding);
    tuning_add_metric(&texts[1], finding);
    tuning_add_next(&texts[2], rounds);
    tuning_add_run_command(&texts[3], tuning_run(rounds));
    const struct value row[LENGTH(columns)] = {
        value_of(round->number),
        tuning_text(finding, "title"),
        tuning_text(finding, "id"),
        tuning_integer(finding, "gain_ns"),
        tuning_integer(finding, "step_gain_ns"),
        tuning_text(finding, "metric"),
        tuning_text(round->stages[STAGE_PROPOSAL], "change"),
        value_of_text(texts[0].at),
        value_of_text(texts[4].at),
        tuning_integer(prediction, "after_ns"),
        value_of_text(texts[1].at),
        value_of_text(texts[2].at),
        value_of_text(texts[3].at),
    };
    result_set_columns(result, columns, LENGTH(columns));
    result_add_row(result, row, NULL);
    result_note(result, "make the change first. A run that is captured some other way goes to "
                        "nsyscope diff BEFORE AFTER");
    for (size_t i = 0; i < LENGTH(texts); i++)
        buffer_free(&texts[i]);
}

/* A proposal that repeats the standing one starts no new round. */
static bool record(struct rounds *rounds, json_t *finding, json_t *prediction, const char *text,
                   struct error *error)
{
    const struct round *current = rounds_current(rounds);
    const json_t *standing =
        current && round_state(current) == ROUND_PROPOSED ? current->stages[STAGE_PROPOSAL] : NULL;
    json_t *proposal =
        json_pack("{sosOsO*}", "change",
                  document_text(*text ? text : document_get_text(finding, "advice", "")), "finding",
                  finding, "prediction", prediction);
    const json_t *predicted = json_object_get(standing, "prediction");
    bool recorded =
        (json_equal(json_object_get(standing, "change"), json_object_get(proposal, "change")) &&
         json_equal(json_object_get(standing, "finding"), finding) &&
         (prediction ? json_equal(predicted, prediction) : !predicted)) ||
        rounds_add(rounds, STAGE_PROPOSAL, proposal, error);
    json_decref(proposal);
    return recorded &&
           (rounds_last(rounds) || error_failed(error, "the proposal cannot be read back"));
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct rounds rounds;
    if (!request_has_profile(request))
        return error_usage(error,
                           "propose needs a finding and a profile, as in: propose 1 run.sqlite");
    json_t *finding =
        tuning_open(&rounds, request, result, error) ? choose(request, &rounds, error) : NULL;
    bool is_scaled = request_find(request, "scale");
    json_t *prediction = finding && is_scaled && (request->trace || request_open(request, error))
                             ? tuning_predict(request, request, error)
                             : NULL;
    bool proposed = finding && (prediction || !is_scaled) &&
                    record(&rounds, finding, prediction, request_trimmed(request, "text"), error);
    if (proposed)
        describe(result, &rounds);
    json_decref(prediction);
    json_decref(finding);
    rounds_close(&rounds);
    return proposed;
}

static const struct parameter parameters[] = {
    {"finding", PARAMETER_WORD, "FINDING", .help = "a finding's number or id, from diagnose"},
    {"text", PARAMETER_TEXT, "TEXT", .help = "describe your own change instead of the advice"},
    SCALE_PARAMETER(false, "record what whatif predicts for your change"),
    {0},
};

const struct command propose_command = {
    .name = "propose",
    .shown_to = FRONT_MCP,
    .summary = "turn a finding into a change to try, with its gain",
    .group = GROUP_TUNE,
    .ignores = COMMON_LIMIT,
    .advice = "Needs diagnose first. It records the proposal, and changes no code.",
    .effect = EFFECT_WRITES_SESSION,
    .usage = "FINDING PROFILE... [flags]",
    .input = INPUT_ANY,
    .parameters = parameters,
    .run = run,
};
