/* What the parts of `profile` share. */
#pragma once

#include "command/tuning.h"
#include "nsys/capture.h"
#include "trace/launchers.h"

struct capture_task {
    struct request *request;
    struct result *result;
    struct rounds rounds; /* for a run after: those of the session of the run before */
    struct capture capture;
    char *path;                 /* of the export, as the user would type it */
    int number;                 /* in that name, unless -o gave it */
    struct launcher_task place; /* of this process in a job */
    char *job_folder;           /* that holds the exports of all its tasks; or NULL */
    struct nsys_installation nsys;
    bool needs_agreement; /* it takes words from a record that is not this user's own */

    struct capture_outcome outcome;
    bool is_reused;
    struct request made; /* has the capture's session open */
    json_t *run;         /* as that session has it */
};

/* Fills in the rounds, the place and the capture, from the flags and the recorded run. */
bool capture_task_plan(struct capture_task *task, struct error *error);

/* Sets the path of the export, by -o and by the launcher that started this process, if any. */
bool capture_task_name(struct capture_task *task, struct error *error);

/* Sets the capture's extras by the flags; without any, as the recorded `run` has them, if given. */
bool capture_task_choose_extras(struct capture_task *task, const json_t *run, struct error *error);

/* Whether any flag says which extras to record. */
bool capture_task_names_extras(const struct capture_task *task);

/* Drops the extras that this nsys, or this task, cannot record. Fails where a flag asks for one. */
bool capture_task_fit_extras(struct capture_task *task, struct error *error);

/* Says which of the capture's extras its profile lacks. */
void capture_task_note_extras(const struct capture_task *task, const struct profile *profile);

/* A set of extras from a recorded run, and as that has it. */
unsigned capture_extras_of(const json_t *run);
json_t *capture_store_extras(unsigned extras);

/* Takes the planned name. Without -o, it is the next one where another capture was quicker. */
bool capture_task_reserve(struct capture_task *task, struct error *error);

/* The whole command, as a line for a shell. Fails for options of nsys that cannot be taken. */
bool capture_add_line(struct buffer *out, const struct capture *capture,
                      const struct nsys_installation *nsys, struct error *error);

/* Says what is about to run, with no more of the command than a session would show. */
void capture_task_announce(const struct capture_task *task);

/* What --agree must be given for the session's run. */
void capture_task_agreement(char id[ID_TEXT_SIZE], const struct capture_task *task);

/* Shows the line of a run that needs agreement, and fails unless the user agrees. */
bool capture_task_agree(const struct capture_task *task, const char *line, struct error *error);

/* Opens the session of the export, in `made`. */
bool capture_task_open_capture(struct capture_task *task, struct error *error);

/* Uses the existing export in place of a new capture. Fails where its recorded run differs. */
bool capture_task_reuse(struct capture_task *task, struct error *error);

/* Writes the run to the export's session; and a run after, to the session of the run before too. */
bool capture_task_record(struct capture_task *task, struct error *error);
