#include "command/registry.h"
#include "command/tuning.h"

static const struct column columns[] = {
    {"round", "round", VALUE_ID, false},
    {"state", "state", VALUE_TEXT, false},
    {"verdict", "verdict", VALUE_TEXT, false},
    {"step_change", "step time", VALUE_CHANGE, false},
    {"finding", "finding", VALUE_TEXT, false},
    {"change", "change", VALUE_PROSE, false},
    {"after", "run after", VALUE_CODE, false},
    {"diff", "diff", VALUE_PROSE, false},
    {"moved", "moved", VALUE_PROSE, false},
    {"prediction", "predicted", VALUE_PROSE, false},
    {.key = "decision", .type = VALUE_TEXT},
    {"reason", "reason", VALUE_PROSE, false},
    {"author", "by", VALUE_CODE, false},
    {"created", "when", VALUE_CODE, false},
    {.key = "predicted_ns", .type = VALUE_DURATION},
    {.key = "after_ns", .type = VALUE_DURATION},
};

static void add_round(struct result *result, const struct round *round)
{
    const json_t *proposal = round->stages[STAGE_PROPOSAL];
    const json_t *decision = round->stages[STAGE_DECISION];
    const json_t *diff = decision ? json_object_get(decision, "diff") : round->stages[STAGE_DIFF];
    const json_t *after = diff ? diff : round->stages[STAGE_AFTER];
    const json_t *latest = decision ? decision : after ? after : proposal;
    const json_t *step = json_array_get(json_object_get(diff, "rows"), 0);
    const json_t *change = json_object_get(step, "change");
    const json_t *prediction = json_object_get(proposal, "prediction");
    struct buffer predicted = buffer_of(document_get_text(diff, "prediction", ""));
    if (!predicted.count)
        tuning_add_prediction(&predicted, prediction);
    const struct value row[LENGTH(columns)] = {
        value_of(round->number),
        value_of_text(tuning_round_state(round)),
        tuning_text(diff, "verdict"),
        json_is_number(change) ? value_of_real(json_number_value(change)) : UNKNOWN,
        tuning_text(json_object_get(proposal, "finding"), "id"),
        tuning_text(proposal, "change"),
        tuning_text(json_array_get(json_object_get(after, "profiles"), 0), "absolute_path"),
        tuning_text(diff, "summary"),
        tuning_text(diff, "metric"),
        value_of_text(predicted.at),
        tuning_text(decision, "decision"),
        tuning_text(decision, "reason"),
        tuning_text(latest, "author"),
        tuning_text(latest, "created"),
        diff ? tuning_integer(diff, "predicted_ns") : tuning_integer(prediction, "after_ns"),
        tuning_integer(step, "after_ns"),
    };
    result_add_row(result, row, NULL);
    buffer_free(&predicted);
}

static void note_faults(struct result *result, const struct rounds *rounds)
{
    struct buffer fault = {0};
    if (tuning_add_run_fault(&fault, rounds->run))
        result_note(result, "the run before %s", fault.at);
    vec_each (round, &rounds->all) {
        buffer_cut(&fault, 0);
        if (tuning_add_run_fault(&fault, json_object_get(round->stages[STAGE_AFTER], "run")))
            result_note(result, "the run after of round %lld %s", (long long)round->number,
                        fault.at);
    }
    buffer_free(&fault);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct rounds rounds;
    if (!tuning_open(&rounds, request, result, error))
        return false;
    struct buffer command = {0};
    tuning_add_run_command(&command, tuning_run(&rounds));
    result_add_figure(result, "state", "state", VALUE_TEXT, value_of_text(tuning_state(&rounds)));
    result_add_figure(
        result, "findings", rounds.findings ? "findings" : NULL, VALUE_COUNT,
        value_if(rounds.findings, (int64_t)json_array_size(tuning_findings(&rounds))));
    result_take_figure(result, "run", "run", VALUE_CODE, &command);
    tuning_add_next_field(result, &rounds);
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (round, &rounds.all)
        add_round(result, round);
    note_faults(result, &rounds);
    rounds_close(&rounds);
    return true;
}

const struct command review_command = {
    .name = "review",
    .summary = "show the changes tried so far, and the next command",
    .group = GROUP_TUNE,
    .ignores = COMMON_LOADING,
    .effect = EFFECT_READS,
    .input = INPUT_SESSION,
    .run = run,
};
