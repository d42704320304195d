/* The stored findings and rounds in words, for the loop's commands and the viewer's panes alike. */
#pragma once

#include "analysis/details.h"
#include "diagnose/findings.h"
#include "request/request.h"
#include "session/rounds.h"

/* Diagnoses what an open request has selected. Returns the content of findings.json, or NULL. */
json_t *tuning_diagnose(struct request *request, struct error *error);

/* Adds the notes of a diagnosis: what was left out, and which rules had nothing to go on. */
void tuning_add_notes(struct result *result, const json_t *findings);

/* Writes a diagnosis to the session, unless the session has the same one already. */
bool tuning_keep_findings(const struct session *session, const json_t *findings,
                          struct error *error);

/* The array of stored findings, which is NULL before the first diagnosis. */
static inline json_t *tuning_findings(const struct rounds *rounds)
{
    return json_object_get(rounds->findings, "findings");
}

/* The command that reproduces a stored finding's evidence. */
void tuning_add_check(struct buffer *out, const struct session *session, const json_t *finding);

enum round_state {
    ROUND_PROPOSED,
    ROUND_PROFILED,
    ROUND_COMPARED,
    ROUND_ACCEPTED,
    ROUND_REJECTED,
    ROUND_UNCLEAR
};

enum round_state round_state(const struct round *round);

/* A round's state as a word. Before the first round, the loop is "new" or "diagnosed". */
const char *tuning_state(const struct rounds *rounds);
const char *tuning_round_state(const struct round *round);

bool tuning_round_is_about(const struct round *round, const json_t *finding);

/* The command to run next. */
void tuning_add_next(struct buffer *out, const struct rounds *rounds);
void tuning_add_next_field(struct result *result, const struct rounds *rounds);

/* The recorded run that `profile --again` repeats; or NULL. */
const json_t *tuning_run(const struct rounds *rounds);

/* What may be shared of a run's command, whoever recorded it, as a line for a shell. */
void tuning_add_run_command(struct buffer *out, const json_t *run);

/* Adds "was interrupted" or "failed with exit status 7" for a run that did, and says whether. */
bool tuning_add_run_fault(struct buffer *out, const json_t *run);

/* "up to 5.2 s, or 90 ms a step" and "GPU idle must fall", of a finding. */
void tuning_add_gain(struct buffer *out, const json_t *finding);
void tuning_add_metric(struct buffer *out, const json_t *finding);

/* What the --scale flags of `flags` predict for an open request, as a proposal stores it; or NULL.
 */
json_t *tuning_predict(struct request *open, const struct request *flags, struct error *error);

/* "with gemm × 0.5, a step should take 120 ms (-34.0%)". Nothing for NULL. */
void tuning_add_prediction(struct buffer *out, const json_t *prediction);

void tuning_describe_finding(vec_details *details, const struct session *session,
                             const json_t *finding);
void tuning_describe_round(vec_details *details, const struct round *round);

/* Opens the rounds of a request's session, with their problems as warnings of `result`. */
bool tuning_open(struct rounds *rounds, struct request *request, struct result *result,
                 struct error *error);

/* A member of a stored document as a value, unknown where it is not there. */
struct value tuning_text(const json_t *object, const char *key);
struct value tuning_integer(const json_t *object, const char *key);

/* Sets each value of a row from the member that has its column's key. */
void tuning_fill_row(struct value *row, const struct column *columns, size_t count,
                     const json_t *object);

/* The profiles of the last run after, for a diff that names none. */
bool tuning_find_after(const struct rounds *rounds, vec_text *paths, struct error *error);

/* Adds the path that a word stands for: itself, or the folder of a "baseline:NAME". */
bool tuning_add_path(vec_text *paths, const char *word, struct error *error);

/* The first error that `doctor` finds in the open profiles, for the caller to free; or NULL. */
char *doctor_find_flaw(struct request *request);
