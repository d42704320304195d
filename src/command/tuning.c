/* Where the loop stands, and what comes next. */
#include "command/tuning.h"

#include <strings.h>

#include "base/text.h"
#include "session/baselines.h"

bool tuning_open(struct rounds *rounds, struct request *request, struct result *result,
                 struct error *error)
{
    *rounds = (struct rounds){0};
    if (!request_open_session(request, NULL, error) || !request_check_session(request, error))
        return false;
    rounds_open(rounds, request->session);
    vec_each (round, &rounds->all)
        if (!strcmp(tuning_round_state(round), "unclear"))
            vec_push(&rounds->problems,
                     memory_format("the decision of round %lld is neither accept nor reject",
                                   (long long)round->number));
    vec_each (problem, &rounds->problems)
        result_warn(result, *problem);
    return true;
}

struct value tuning_text(const json_t *object, const char *key)
{
    return value_of_text(document_get_text(object, key, NULL));
}

struct value tuning_integer(const json_t *object, const char *key)
{
    int64_t value = 0;
    bool known = document_get_integer(object, key, &value);
    return value_if(known, value);
}

struct value tuning_real(const json_t *object, const char *key)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? value_of_real(json_number_value(member)) : UNKNOWN;
}

const char *tuning_round_state(const struct round *round)
{
    const char *decision =
        text_skip_spaces(document_get_text(round->stages[STAGE_DECISION], "decision", ""));
    if (round->stages[STAGE_DECISION])
        return !strncasecmp(decision, "accept", 6)   ? "accepted"
               : !strncasecmp(decision, "reject", 6) ? "rejected"
                                                     : "unclear";
    return round->stages[STAGE_DIFF]    ? "compared"
           : round->stages[STAGE_AFTER] ? "profiled"
                                        : "proposed";
}

const char *tuning_state(const struct rounds *rounds)
{
    const struct round *last = rounds_last(rounds);
    return last ? tuning_round_state(last) : rounds->findings ? "diagnosed" : "new";
}

const json_t *tuning_run(const struct rounds *rounds)
{
    const json_t *run = rounds->run;
    for (size_t i = rounds->all.count; !run && i-- > 0;)
        run = json_object_get(rounds->all.at[i].stages[STAGE_AFTER], "run");
    return run;
}

void tuning_add_words(struct buffer *out, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        buffer_add(out, i ? " " : "");
        buffer_add_shell_word(out, word ? word : "");
    }
}

static bool find_after(const struct rounds *rounds, const struct round *round, vec_text *paths,
                       struct error *error)
{
    const json_t *after =
        round->stages[STAGE_DIFF] ? round->stages[STAGE_DIFF] : round->stages[STAGE_AFTER];
    return session_find_profiles(rounds->session, after, paths, error);
}

bool tuning_find_after(const struct rounds *rounds, vec_text *paths, struct error *error)
{
    /* An earlier round's run says nothing of a later proposal. */
    const struct round *last = rounds_last(rounds);
    if (last && (last->stages[STAGE_DIFF] || last->stages[STAGE_AFTER]))
        return find_after(rounds, last, paths, error);
    error_set(error, ERROR_USAGE, "%s has no run after, to compare with",
              last ? "this round" : "the session");
    return error_hint(error,
                      "name one, as in diff BEFORE AFTER, or record one with profile --again");
}

bool tuning_add_path(vec_text *paths, const char *word, struct error *error)
{
    size_t length = strlen(BASELINE_PREFIX);
    char *path = strncasecmp(word, BASELINE_PREFIX, length) ? memory_text(word)
                                                            : baseline_find(word + length, error);
    if (path)
        vec_push(paths, path);
    return path != NULL;
}

bool tuning_round_is_about(const struct round *round, const json_t *finding)
{
    return json_equal(
        json_object_get(finding, "id"),
        json_object_get(json_object_get(round->stages[STAGE_PROPOSAL], "finding"), "id"));
}

static bool was_decided(const struct rounds *rounds, const json_t *finding)
{
    vec_each (round, &rounds->all)
        if (round->stages[STAGE_DECISION] && tuning_round_is_about(round, finding))
            return true;
    return false;
}

static void add_command(struct buffer *out, const struct rounds *rounds, const char *before,
                        const char *after)
{
    buffer_format(out, "nsyscope %s ", before);
    session_add_word(out, rounds->session);
    buffer_add(out, after);
}

/* Once a change is accepted, the run after is the one to improve. */
static void add_next_diagnosis(struct buffer *out, const struct rounds *rounds)
{
    vec_text paths = {0};
    struct error ignored;
    buffer_add(out, "nsyscope diagnose");
    if (!find_after(rounds, rounds_last(rounds), &paths, &ignored)) {
        vec_text_free(&paths);
        buffer_add(out, " AFTER");
    }
    vec_each (path, &paths) {
        buffer_add(out, " ");
        buffer_add_shell_word(out, *path);
    }
    vec_text_free(&paths);
}

static void add_next_proposal(struct buffer *out, const struct rounds *rounds)
{
    const json_t *findings = tuning_findings(rounds);
    size_t index = 0;
    while (index < json_array_size(findings) &&
           was_decided(rounds, json_array_get(findings, index)))
        index++;
    char *words = memory_format("propose %zu", index + 1);
    if (!findings)
        add_command(out, rounds, "diagnose", "");
    else if (!json_array_size(findings))
        add_command(out, rounds, "report summary", "");
    else if (index < json_array_size(findings))
        add_command(out, rounds, words, "");
    else
        add_command(out, rounds, "propose 1", " --text 'ANOTHER CHANGE'");
    free(words);
}

void tuning_add_next(struct buffer *out, const struct rounds *rounds)
{
    const char *state = tuning_state(rounds);
    const char *verdict =
        !strcmp(state, "compared")
            ? document_get_text(rounds_last(rounds)->stages[STAGE_DIFF], "verdict", "")
            : "";
    if (!strcmp(state, "proposed") || !strcmp(verdict, "inconclusive")) {
        if (tuning_owns_run(rounds))
            add_command(out, rounds, "profile --again", "");
        else
            add_command(out, rounds, "profile", " -- COMMAND");
    } else if (!strcmp(state, "profiled")) {
        add_command(out, rounds, "diff", "");
    } else if (!strcmp(state, "compared")) {
        add_command(out, rounds, strcmp(verdict, "faster") ? "decide reject" : "decide accept",
                    " --reason TEXT");
    } else if (!strcmp(state, "accepted")) {
        add_next_diagnosis(out, rounds);
    } else {
        add_next_proposal(out, rounds);
    }
}

void tuning_add_next_field(struct result *result, const struct rounds *rounds)
{
    struct buffer next = {0};
    tuning_add_next(&next, rounds);
    result_add_figure(result, "next", "next", VALUE_CODE, value_of_text(next.at));
    buffer_free(&next);
}
