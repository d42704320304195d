#include <inttypes.h>

#include "base/text.h"
#include "command/registry.h"
#include "command/tuning.h"

static bool check_round(const struct rounds *rounds, struct error *error)
{
    const struct round *current = rounds_current(rounds);
    const struct round *last = rounds_last(rounds);
    if (current && current->stages[STAGE_DIFF])
        return true;
    struct buffer word = {0};
    session_add_word(&word, rounds->session);
    if (last && last->stages[STAGE_DECISION])
        error_set(error, ERROR_USAGE,
                  "round %" PRId64 " is %s already, and a decision is never changed", last->number,
                  tuning_round_state(last));
    else
        error_set(error, ERROR_USAGE, "a decision rests on a diff, and this round has none yet");
    error_set_hint(error, "nsyscope review %s says what comes next", word.at);
    buffer_free(&word);
    return false;
}

static bool record(struct rounds *rounds, bool accepts, const char *reason, struct error *error)
{
    json_t *decision =
        json_pack("{sssosO}", "decision", accepts ? "accept" : "reject", "reason",
                  document_text(reason), "diff", rounds_current(rounds)->stages[STAGE_DIFF]);
    bool added = rounds_add(rounds, STAGE_DECISION, decision, error);
    json_decref(decision);
    return added &&
           (rounds_last(rounds) || error_failed(error, "the decision cannot be read back"));
}

static void describe(struct result *result, const struct rounds *rounds, bool accepts)
{
    const struct round *round = rounds_last(rounds);
    const json_t *decision = round->stages[STAGE_DECISION];
    const json_t *diff = json_object_get(decision, "diff");
    const char *verdict = document_get_text(diff, "verdict", NULL);
    result_add_figure(result, "round", "round", VALUE_ID, value_of(round->number));
    result_add_figure(result, "decision", "decision", VALUE_TEXT,
                      tuning_text(decision, "decision"));
    result_add_figure(result, "reason", "reason", VALUE_PROSE, tuning_text(decision, "reason"));
    result_add_figure(result, "author", "by", VALUE_TEXT, tuning_text(decision, "author"));
    result_add_figure(result, "created", "when", VALUE_TEXT, tuning_text(decision, "created"));
    result_add_figure(result, "verdict", NULL, VALUE_TEXT, value_of_text(verdict));
    result_add_figure(result, "diff", "diff", VALUE_PROSE, tuning_text(diff, "summary"));
    tuning_add_next_field(result, rounds);
    if (accepts && verdict && strcmp(verdict, "faster") != 0)
        result_note(result, "accepted, though the diff says '%s'", verdict);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *word = request_trimmed(request, "decision");
    const char *reason = request_trimmed(request, "reason");
    bool accepts = text_same(word, "accept");
    struct rounds rounds;
    if (!accepts && !text_same(word, "reject"))
        return error_usage(error, "decide needs accept or reject, and not '%s'", word);
    if (!*reason)
        return error_usage(error, "decide needs --reason TEXT, for whoever reads it later");
    bool decided = tuning_open(&rounds, request, result, error) && check_round(&rounds, error) &&
                   record(&rounds, accepts, reason, error);
    if (decided)
        describe(result, &rounds, accepts);
    rounds_close(&rounds);
    return decided;
}

static const struct parameter parameters[] = {
    {"decision", PARAMETER_WORD, .choices = CHOICES("accept", "reject"),
     .help = "whether to keep the change"},
    {"reason", PARAMETER_TEXT, "TEXT", .help = "why you decide so (required)", .is_required = true},
    {0},
};

const struct command decide_command = {
    .name = "decide",
    .is_destructive = true,
    .shown_to = FRONT_MCP,
    .summary = "accept or reject the change that the last diff measured",
    .group = GROUP_TUNE,
    .ignores = COMMON_LOADING | COMMON_LIMIT,
    .advice = "Needs a diff first. paths is the run before. A decision is final, so ask the user.",
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_SESSION,
    .parameters = parameters,
    .run = run,
};
