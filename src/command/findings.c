#include "command/registry.h"
#include "page_rows.h"

static const struct column columns[] = {
    {"id", "id", VALUE_TEXT, false},
    {"cost_ns", "cost", VALUE_DURATION, false},
    {"step_cost_ns", "per step", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"title", "finding", VALUE_TEXT, false},
    {.key = "start_ns", .type = VALUE_TIME},
    {.key = "end_ns", .type = VALUE_TIME},
    {"evidence", "evidence", VALUE_PROSE, false},
    {"advice", "advice", VALUE_PROSE, false},
    {.key = "gain_ns", .type = VALUE_DURATION},
    {.key = "step_gain_ns", .type = VALUE_DURATION},
    {.key = "check", .type = VALUE_TEXT},
};

enum { SHARE_COLUMN = 3 };

void findings_tabulate(struct result *result, const json_t *findings)
{
    result_set_columns(result, columns, LENGTH(columns));
    result->wraps_last = true;
    document_each (finding, findings) {
        struct value cost = tuning_integer(finding, "cost_ns");
        struct value row[LENGTH(columns)];
        tuning_fill_row(row, columns, LENGTH(columns), finding);
        row[SHARE_COLUMN] = value_of_share(
            cost.integer, cost.known ? tuning_integer(finding, "span_ns").integer : 0);
        struct buffer check = {0};
        tuning_add_report(&check, finding);
        row[LENGTH(columns) - 1] = value_of_text(check.at);
        result_add_row(result, row, NULL);
        buffer_free(&check);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct rounds rounds;
    if (!tuning_open(&rounds, request, result, error))
        return false;
    findings_tabulate(result, tuning_findings(&rounds));
    result_add_figure(result, "diagnosed", NULL, VALUE_TEXT,
                      value_of_text(document_get_text(rounds.findings, "created", NULL)));
    result_add_figure(result, "scope", NULL, VALUE_TEXT,
                      value_of_text(document_get_text(rounds.findings, "scope", NULL)));
    if (tuning_findings(&rounds))
        tuning_add_notes(result, rounds.findings);
    else
        result_note(result, "there has been no diagnosis yet");
    rounds_close(&rounds);
    return true;
}

const struct command findings_command = {
    .name = "findings",
    .summary = "show the last diagnosis again",
    .group = GROUP_TUNE,
    .ignores = COMMON_LOADING,
    .effect = EFFECT_READS,
    .input = INPUT_SESSION,
    .run = run,
};
