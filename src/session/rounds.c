#include "session/rounds.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/file.h"

static const char *const stage_names[STAGES] = {"proposal", "after", "diff", "decision"};

static char *stage_file(int64_t number, enum stage stage)
{
    return memory_format("rounds/%" PRId64 "-%s.json", number, stage_names[stage]);
}

/* Puts "@" before the number that follows `flag` in a string. */
static void mark_position(json_t *string, const char *flag)
{
    const char *text = json_string_value(string);
    const char *found = text ? strstr(text, flag) : NULL;
    if (!found || !isdigit((unsigned char)found[strlen(flag)]))
        return;
    char *marked =
        memory_format("%.*s%s@%s", (int)(found - text), text, flag, found + strlen(flag));
    json_string_set(string, marked);
    free(marked);
}

/* A finding without "step_rules" names steps by their positions, which now take an "@". */
static bool migrate_finding(json_t *finding)
{
    json_t *words = json_object_get(finding, "report");
    if (!json_is_object(finding) || json_object_get(finding, "step_rules"))
        return false;
    mark_position(json_object_get(finding, "scope"), "--iteration ");
    for (size_t i = 1; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i - 1));
        if (word && !strcmp(word, "--iteration"))
            mark_position(json_array_get(words, i), "");
    }
    return true;
}

static void migrate_findings(json_t *document)
{
    document_each (finding, json_object_get(document, "findings"))
        if (migrate_finding(finding))
            mark_position(json_object_get(document, "scope"), "--iteration ");
}

static void read_round(struct rounds *rounds, int64_t number)
{
    struct round round = {.number = number};
    bool any = false;
    for (enum stage stage = 0; stage < STAGES; stage++) {
        char *name = stage_file(number, stage);
        round.stages[stage] = session_read(rounds->session, name, &rounds->problems);
        any = any || round.stages[stage];
        free(name);
    }
    migrate_finding(json_object_get(round.stages[STAGE_PROPOSAL], "finding"));
    if (any)
        vec_push(&rounds->all, round);
}

void rounds_open(struct rounds *rounds, const struct session *session)
{
    *rounds = (struct rounds){.session = session};
    if (!session->folder)
        return;
    rounds->findings = session_read(session, FINDINGS_FILE, &rounds->problems);
    migrate_findings(rounds->findings);
    rounds->run = session_read(session, RUN_FILE, &rounds->problems);
    char *folder = memory_format("%s/rounds", session->folder);
    vec_text names = {0};
    struct error problem;
    if (file_is_folder(folder) && !file_list(folder, &names, &problem))
        vec_push(&rounds->problems, memory_text(problem.message));
    vec_each (name, &names) {
        int64_t number = strtoll(*name, NULL, 10);
        if (number > rounds->highest && number < INT32_MAX) {
            rounds->highest = number;
            read_round(rounds, number);
        }
    }
    vec_text_free(&names);
    free(folder);
}

void rounds_close(struct rounds *rounds)
{
    vec_each (round, &rounds->all)
        for (size_t stage = 0; stage < STAGES; stage++)
            json_decref(round->stages[stage]);
    vec_free(&rounds->all);
    json_decref(rounds->findings);
    json_decref(rounds->run);
    vec_text_free(&rounds->problems);
    *rounds = (struct rounds){0};
}

const struct round *rounds_current(const struct rounds *rounds)
{
    const struct round *last = rounds_last(rounds);
    return last && last->number == rounds->highest && !last->stages[STAGE_DECISION] ? last : NULL;
}

static bool belongs_in(const struct round *round, enum stage stage, const json_t *content)
{
    if (!round || stage == STAGE_PROPOSAL)
        return false;
    const json_t *after =
        round->stages[STAGE_DIFF] ? round->stages[STAGE_DIFF] : round->stages[STAGE_AFTER];
    bool is_same_run = !strcmp(document_get_text(after, "after_id", ""),
                               document_get_text(content, "after_id", ""));
    return stage == STAGE_DECISION || !after || (stage == STAGE_DIFF && is_same_run);
}

static bool write_stage(const struct rounds *rounds, int64_t number, enum stage stage,
                        const json_t *document, bool may_replace, struct error *error)
{
    char *name = stage_file(number, stage);
    bool written = session_write(rounds->session, name, document, may_replace, error);
    int cause = errno;
    free(name);
    errno = cause;
    return written;
}

bool rounds_add(struct rounds *rounds, enum stage stage, const json_t *content, struct error *error)
{
    enum { MOST_ATTEMPTS = 100 };
    const struct session *session = rounds->session;
    const struct round *current = rounds_current(rounds);
    json_t *document = session_signature();
    document_overlay(document, content);
    bool added = false;
    if (belongs_in(current, stage, content)) {
        bool is_repeated = stage == STAGE_DIFF && current->stages[STAGE_DIFF];
        added = write_stage(rounds, current->number, stage, document, is_repeated, error);
        if (!added && errno == EEXIST)
            error_set(error, ERROR_FAILED,
                      "someone else has just added the %s of round %" PRId64
                      "; see nsyscope review",
                      stage_names[stage], current->number);
    } else {
        /* Of two people who start a round at once, one gets the next number. */
        int64_t number = rounds->highest + 1;
        while (!(added = write_stage(rounds, number, stage, document, false, error)) &&
               errno == EEXIST && number < rounds->highest + MOST_ATTEMPTS)
            number++;
        /* A further try at one proposal is a round of its own, with a copy of it. */
        if (added && stage != STAGE_PROPOSAL && current && current->stages[STAGE_PROPOSAL])
            added = write_stage(rounds, number, STAGE_PROPOSAL, current->stages[STAGE_PROPOSAL],
                                false, error);
    }
    json_decref(document);
    rounds_close(rounds);
    rounds_open(rounds, session);
    return added;
}
