/* One call of a command on a workspace: its arguments, its scope, and what it has opened. */
#pragma once

#include "request/command.h"
#include "request/workspace.h"
#include "result/result.h"
#include "session/named_store.h"

struct request {
    const struct command *command;
    struct workspace *workspace;
    bool is_guest; /* the workspace serves other requests too, so no flag of this one shapes it */
    bool keeps_nothing; /* what a command would store besides its answer is dropped */

    VEC(struct argument) arguments;
    vec_text paths;   /* as they were given */
    vec_text program; /* the words after "--", for a command that runs programs */
    struct scope scope;
    struct load_options load;

    /* Each is NULL or empty until it is opened. The first two are the workspace's. */
    struct session *session;
    const struct trace *trace;
    const struct iterations *iterations; /* in `steps` */
    struct selection selection;          /* a copy of what `selected` holds */
    struct counted *steps;
    struct counted *selected;
};

/* As a guest on `workspace`; or for NULL, on a new one of its own. */
void request_init(struct request *request, const struct command *command,
                  struct workspace *workspace);
void request_free(struct request *request);

/* Leaves its workspace for `workspace`; or for NULL, for a new one with nothing open. */
void request_move(struct request *request, struct workspace *workspace);

/* Reads the words that follow the command's name. The scope flags add to `scope`. */
bool request_parse(struct request *request, size_t count, char *const words[], struct error *error);

/* Opens what the command's input asks for, and runs the command. */
bool request_run(struct request *request, struct result *result, struct error *error);

/* The last argument of that name, or NULL. */
const struct argument *request_find(const struct request *request, const char *name);
const char *request_text(const struct request *request, const char *name, const char *otherwise);
int64_t request_integer(const struct request *request, const char *name, int64_t otherwise);
double request_real(const struct request *request, const char *name, double otherwise);

/* The text that request_parse() has read, without spaces at its ends; "" where there is none. */
const char *request_trimmed(const struct request *request, const char *name);

/* The bits of all that was given for a PARAMETER_CHOICES. */
unsigned request_choices(const struct request *request, const char *name);

/* The first given flag that needs at least that much of the profile; or NULL. */
const struct parameter *request_flag_needing(const struct request *request, enum need need);

/* As if --session had been given. */
void request_set_session(struct request *request, const char *folder);

/* Whether the request names a profile or a session, or has one open. */
bool request_has_profile(const struct request *request);

bool request_open_session(struct request *request, struct error *error);

/* Fails where the usual folder of the open session belongs to another profile. */
bool request_check_session(const struct request *request, struct error *error);

/* The store's problems become warnings of `result`, if there is one. The session is open. */
bool request_open_store(const struct request *request, struct named_store *store,
                        enum named_store_kind kind, struct result *result, struct error *error);

/* Opens the session, loads the profiles, completes the scope from the session, and checks it. */
bool request_open(struct request *request, struct error *error);

/* Makes the selection of an open request from its scope. */
bool request_select(struct request *request, struct error *error);

/* Fails for a time outside the extent of the open trace, which has events. */
bool request_check_time(const struct request *request, int64_t time_ns, struct error *error);

/*
 * The steps. They are found at the first call, by the session's marker if it has one. NULL on
 * failure.
 */
const struct iterations *request_iterations(struct request *request, struct error *error);

/* Finds steps by that rule, for this request alone. */
bool request_find_iterations(struct request *request, struct step_rule rule, struct error *error);

/* Holds `steps`, which may be NULL, as the request's. */
void request_set_steps(struct request *request, struct counted *steps);

static inline struct step_rule session_step_rule(const struct session *session)
{
    return (struct step_rule){session->marker, session->marker_is_regex};
}

/*
 * Opens other profiles in the scope of a request that is open, and finds their steps by its rule.
 * Takes over `paths`. The caller frees `other`, also on failure.
 */
bool request_open_alike(struct request *other, struct request *open, vec_text *paths,
                        struct error *error);

/* Replaces a path to a folder that has reports and no profiles by the paths of those reports. */
void request_expand_reports(struct request *request);

/* Replaces a lone folder that holds the traces of a job with those. */
void request_expand_job(struct request *request);

/* The reports that were named or are attached to the session, if any. NULL on failure. */
const struct launch_set *request_launches(struct request *request, struct error *error);
