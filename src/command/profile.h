/* What the parts of `profile` share. */
#pragma once

#include "command/tuning.h"
#include "nsys/capture.h"

struct profiling {
    struct request *request;
    struct result *result;
    struct rounds rounds; /* of the session that this is a run after in, if there is one */
    struct capture capture;
    char *path; /* of the export, as the user would type it */
    int number; /* in that name, unless -o gave it */
    char *nsys;
    char *version;
    bool needs_agreement; /* it takes words from a record that is not this user's own */

    struct capture_outcome outcome;
    bool is_reused;
    struct request made; /* has the capture's session open */
    json_t *run;         /* as that session has it */
};

/* Fills in the rounds, the capture and the path, from the flags and the recorded run. */
bool profiling_plan(struct profiling *profiling, struct error *error);

/* Takes the planned name. Without -o, it is the next one where another capture was quicker. */
bool profiling_reserve(struct profiling *profiling, struct error *error);

/* The whole command, as a line for a shell. Fails for options of nsys that cannot be taken. */
bool profiling_add_line(struct buffer *out, const struct profiling *profiling, struct error *error);

/* Says what is about to run, with no more of the command than a session would show. */
void profiling_announce(const struct profiling *profiling);

/* What --agree must be given for the session's run. */
void profiling_agreement(char id[ID_TEXT_SIZE], const struct profiling *profiling);

/* Shows the line of a run that needs agreement, and fails unless the user agrees. */
bool profiling_agree(const struct profiling *profiling, const char *line, struct error *error);

/* Opens the session of the export, in `made`. */
bool profiling_open_capture(struct profiling *profiling, struct error *error);

/* Takes the export that is there for the planned one, unless it is known to differ. */
bool profiling_reuse(struct profiling *profiling, struct error *error);

/* Writes the run to the export's session, and to the session that it is a run after in. */
bool profiling_record(struct profiling *profiling, struct error *error);
