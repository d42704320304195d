/* Where the loop stands, and what comes next. */
#include "command/tuning.h"

#include "input/formats.h"

#include <strings.h>

#include "base/text.h"
#include "session/baselines.h"
#include "session/run.h"

bool tuning_open(struct rounds *rounds, struct request *request, struct result *result,
                 struct error *error)
{
    *rounds = (struct rounds){0};
    if (!request_open_session(request, error) || !request_check_session(request, error))
        return false;
    rounds_open(rounds, request->session);
    vec_each (round, &rounds->all)
        if (round_state(round) == ROUND_UNCLEAR)
            vec_push(&rounds->problems,
                     memory_format("the decision of round %lld is neither accept nor reject",
                                   (long long)round->number));
    result_warn_each(result, &rounds->problems);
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

void tuning_fill_row(struct value *row, const struct column *columns, size_t count,
                     const json_t *object)
{
    for (size_t i = 0; i < count; i++)
        row[i] = (value_type_is_text(columns[i].type) ? tuning_text
                                                      : tuning_integer)(object, columns[i].key);
}

enum round_state round_state(const struct round *round)
{
    const json_t *decision = round->stages[STAGE_DECISION];
    const char *word = text_skip_spaces(document_get_text(decision, "decision", ""));
    if (!strncasecmp(word, "accept", strlen("accept")))
        return ROUND_ACCEPTED;
    if (decision)
        return strncasecmp(word, "reject", strlen("reject")) ? ROUND_UNCLEAR : ROUND_REJECTED;
    if (round->stages[STAGE_DIFF])
        return ROUND_COMPARED;
    return round->stages[STAGE_AFTER] ? ROUND_PROFILED : ROUND_PROPOSED;
}

const char *tuning_round_state(const struct round *round)
{
    static const char *const words[] = {"proposed", "profiled", "compared",
                                        "accepted", "rejected", "unclear"};
    return words[round_state(round)];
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

bool tuning_find_after(const struct rounds *rounds, vec_text *paths, struct error *error)
{
    /* An earlier round's run says nothing of a later proposal. */
    const struct round *last = rounds_last(rounds);
    const json_t *after =
        last ? last->stages[last->stages[STAGE_DIFF] ? STAGE_DIFF : STAGE_AFTER] : NULL;
    if (after)
        return session_find_profiles(rounds->session, after, paths, error);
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

static bool agree_on(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* A dominant kernel's id has its short name, which differs between versions; its full name stays.
 */
bool tuning_round_is_about(const struct round *round, const json_t *finding)
{
    const json_t *proposed = json_object_get(round->stages[STAGE_PROPOSAL], "finding");
    if (agree_on(finding, proposed, "id"))
        return true;
    return !strcmp(document_get_text(finding, "rule", ""), "dominant-kernel") &&
           agree_on(finding, proposed, "rule") && agree_on(finding, proposed, "phase") &&
           agree_on(finding, proposed, "metric_name");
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
    buffer_add(out, "nsyscope diagnose");
    if (!tuning_find_after(rounds, &paths, ERROR_IGNORED)) {
        vec_text_free(&paths);
        buffer_add(out, " AFTER");
    }
    vec_each (path, &paths) {
        buffer_add(out, " ");
        session_add_path(out, rounds->session, *path);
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

/* --again is suggested only for a run that this user recorded, as it then runs without asking. */
static void add_next_capture(struct buffer *out, const struct rounds *rounds)
{
    json_t *own = run_find_own(tuning_run(rounds));
    const struct input_format *format =
        input_identify(rounds->session->profiles.at[0].path, ERROR_IGNORED);
    if (format == input_trace_format()) /* the program records those itself */
        add_command(out, rounds, "diff", " NEW_TRACE");
    else if (rounds->session->profiles.count > 1) /* a launcher captures it */
        add_command(out, rounds, "diff", " NEW_JOB");
    else
        add_command(out, rounds, own ? "profile --again" : "profile", own ? "" : " -- COMMAND");
    json_decref(own);
}

void tuning_add_next(struct buffer *out, const struct rounds *rounds)
{
    const struct round *last = rounds_last(rounds);
    enum round_state state = last ? round_state(last) : ROUND_UNCLEAR;
    const char *verdict =
        state == ROUND_COMPARED ? document_get_text(last->stages[STAGE_DIFF], "verdict", "") : "";
    if (state == ROUND_PROPOSED || !strcmp(verdict, "inconclusive"))
        add_next_capture(out, rounds);
    else if (state == ROUND_PROFILED)
        add_command(out, rounds, "diff", "");
    else if (state == ROUND_COMPARED)
        add_command(out, rounds, strcmp(verdict, "faster") ? "decide reject" : "decide accept",
                    " --reason TEXT");
    else if (state == ROUND_ACCEPTED)
        add_next_diagnosis(out, rounds);
    else
        add_next_proposal(out, rounds);
}

void tuning_add_next_field(struct result *result, const struct rounds *rounds)
{
    struct buffer next = {0};
    tuning_add_next(&next, rounds);
    result_take_figure(result, "next", "next", VALUE_CODE, &next);
}
