#include "command/tuning.h"
#include "reports.h"

static const struct column columns[] = {
    {"number", "#", VALUE_ID, false},
    {"cost_ns", "cost", VALUE_DURATION, false},
    {"step_cost_ns", "per step", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"title", "finding", VALUE_TEXT, false},
    {.key = "rule", .type = VALUE_TEXT},
    RANK_COLUMN,
    {.key = "gpu", .type = VALUE_ID},
    {.key = "start_ns", .type = VALUE_TIME},
    {.key = "end_ns", .type = VALUE_TIME},
    {"evidence", "evidence", VALUE_PROSE, false},
    {NULL, "gain", VALUE_PROSE, false},
    {"advice", "advice", VALUE_PROSE, false},
    {"command", "check", VALUE_CODE, false},
    {"id", "id", VALUE_CODE, false},
    {.key = "phase", .type = VALUE_TEXT},
    {.key = "gpus", .type = VALUE_COUNT},
    {.key = "gain_ns", .type = VALUE_DURATION},
    {.key = "step_gain_ns", .type = VALUE_DURATION},
    {.key = "gain_basis", .type = VALUE_TEXT},
};

enum {
    NUMBER_COLUMN,
    COST_COLUMN,
    SHARE_COLUMN = 3,
    GAIN_COLUMN = 11,
    ADVICE_COLUMN,
    CHECK_COLUMN
};

/* "As for 2.", where an earlier finding has the same advice. Counts all those that have it. */
static struct short_text earlier_advice(const json_t *findings, size_t index, size_t *count)
{
    const json_t *advice = json_object_get(json_array_get(findings, index), "advice");
    struct short_text word = {""};
    for (size_t i = index; i-- > 0;) {
        if (json_equal(json_object_get(json_array_get(findings, i), "advice"), advice)) {
            word = short_text_of("As for %zu.", i + 1);
            ++*count;
        }
    }
    return word;
}

static void add_row(struct result *result, const struct request *request, const json_t *findings,
                    size_t index)
{
    const json_t *finding = json_array_get(findings, index);
    size_t alike = 0;
    struct short_text earlier = earlier_advice(findings, index, &alike);
    struct buffer check = {0};
    struct buffer gain = {0};
    tuning_add_check(&check, request->session, finding);
    struct value row[LENGTH(columns)];
    tuning_fill_row(row, columns, LENGTH(columns), finding);
    row[NUMBER_COLUMN] = value_of((int64_t)index + 1);
    row[SHARE_COLUMN] =
        value_of_share(row[COST_COLUMN].integer,
                       row[COST_COLUMN].known ? tuning_integer(finding, "span_ns").integer : 0);
    row[CHECK_COLUMN] = value_of_text(check.at);
    /* People see the gain only where the cost would mislead them about it. */
    int64_t cost_ns = row[COST_COLUMN].integer;
    if (llabs(tuning_integer(finding, "gain_ns").integer - cost_ns) > cost_ns / 10 &&
        !strcmp(document_get_text(finding, "gain_basis", ""), "replay"))
        tuning_add_gain(&gain, finding);
    row[GAIN_COLUMN] = value_of_text(gain.at);
    if (result->is_for_people && alike)
        row[ADVICE_COLUMN] = value_of_text(earlier.text);
    /* From the third finding with the same advice on, people see only its first line. */
    for (size_t i = 0; result->is_for_people && alike > 1 && i < LENGTH(columns); i++)
        row[i].known = row[i].known && !value_type_is_long(columns[i].type);
    result_add_row(result, row, NULL);
    buffer_free(&check);
    buffer_free(&gain);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    json_t *document = tuning_diagnose(request, error);
    const json_t *findings = json_object_get(document, "findings");
    struct error problem;
    if (!document)
        return false;
    bool is_kept = !request->keeps_nothing && request_check_session(request, &problem) &&
                   tuning_keep_findings(request->session, document, &problem);
    result_set_columns(result, columns, LENGTH(columns));
    result->wraps_last = true;
    for (size_t i = 0; i < json_array_size(findings); i++)
        add_row(result, request, findings, i);
    tuning_add_notes(result, document);
    trace_add_notes(&result->notes, request->trace, false);
    if (is_kept && json_array_size(findings)) {
        struct buffer word = {0};
        session_add_word(&word, request->session);
        result_note(result, "next: nsyscope propose 1 %s", word.at);
        buffer_free(&word);
    } else if (!is_kept && !request->keeps_nothing) {
        error_set_context(&problem, "the findings are not kept");
        result_warn(result, problem.message);
    }
    json_decref(document);
    return true;
}

static const struct parameter parameters[] = {
    {"min-share", PARAMETER_PERCENT, "PERCENT",
     .help = "hide findings below this share of time (default: 3)"},
    {0},
};

const struct command diagnose_command = {
    .name = "diagnose",
    .shown_to = FRONT_MCP | FRONT_ASK,
    .summary = "find what costs the most time, with evidence and advice",
    .group = GROUP_TUNE,
    .can_keep_nothing = true,
    .advice = "Use it for 'why is this slow'. Each finding has an id for propose, and evidence.",
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
