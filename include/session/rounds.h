/*
 * The loop from a finding to a decision, as it is kept in a session. A round is up to four files,
 * one for each stage, and its state is which of them exist. Earlier rounds are never changed.
 */
#pragma once

#include "session/session.h"

#define FINDINGS_FILE "findings.json"
#define RUN_FILE "run.json"

enum stage { STAGE_PROPOSAL, STAGE_AFTER, STAGE_DIFF, STAGE_DECISION, STAGES };

struct round {
    int64_t number;
    json_t *stages[STAGES]; /* NULL for one that has not been reached, or was passed over */
};

struct rounds {
    const struct session *session;
    VEC(struct round) all; /* by number */
    json_t *findings;      /* these two may be NULL */
    json_t *run;
    int64_t highest; /* number that any file has, also one that cannot be used */
    vec_text problems;
};

void rounds_open(struct rounds *rounds, const struct session *session);
void rounds_close(struct rounds *rounds);

/* NULL where there is none. */
static inline const struct round *rounds_last(const struct rounds *rounds)
{
    return rounds->all.count ? vec_last(&rounds->all) : NULL;
}

/* The last, unless it has been decided. */
const struct round *rounds_current(const struct rounds *rounds);

/*
 * Writes a stage, signed, and reads the rounds again. A proposal starts a round, as does any stage
 * where none is current or the current one has a run after already. Only a diff replaces another.
 */
bool rounds_add(struct rounds *rounds, enum stage stage, const json_t *content,
                struct error *error);
