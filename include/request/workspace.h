/*
 * What is open: a session, its trace, the steps, the Nsight Compute reports and the last selection.
 * A request is one call on a workspace, and opens each part when it first needs it. A command line
 * has a workspace to itself; the viewer and the servers keep one for many requests.
 *
 * One thread uses a workspace at a time. Another thread gets one of its own from workspace_lend().
 */
#pragma once

#include "analysis/selection.h"
#include "base/counted.h"
#include "cache/cache.h"
#include "input/load.h"
#include "ncu/installation.h"
#include "ncu/launch_set.h"
#include "session/session.h"

struct workspace {
    atomic_int holders;
    struct workspace *lender;   /* owns the trace and all but the session's marker and warnings */
    const char *root;           /* see confine.h */
    const char *scratch_folder; /* holds a profile and a session that end with the program */

    /* These are set as the session is opened. */
    vec_text paths;       /* of the profiles, also where a session directory was named */
    vec_text reports;     /* the Nsight Compute reports that were named beside them */
    char *session_flag;   /* the value of --session, or NULL */
    bool is_reports_only; /* `paths` are such reports, and the trace is empty */
    struct load_options load;
    size_t lasting_warnings; /* how many of the session's are from opening it and the trace */

    /* Each is NULL until it is opened. */
    struct session *session;
    struct trace *trace;
    struct counted *steps; /* a struct iterations */
    struct launch_set *launches;
    struct counted *selection; /* a struct selection, of `selected` */
    struct scope selected;
    struct cache_writer cache_writer;

    struct tool_help ncu_help; /* zeroed until workspace_ask_ncu() */
    bool has_asked_ncu;
};

/* The caller is its first holder. */
struct workspace *workspace_new(void);
struct workspace *workspace_hold(struct workspace *workspace);

/* The last holder waits for the cache to be written, and frees it all. Takes NULL too. */
void workspace_drop(struct workspace *workspace);

/*
 * A workspace for another thread, on the lender's open session and trace. It shares only what never
 * changes, so it reads the reports anew, as they decode themselves lazily.
 */
struct workspace *workspace_lend(struct workspace *lender);

/* Fills in `ncu_help` at the first call, unless the workspace may run no program. */
void workspace_ask_ncu(struct workspace *workspace);

/* Holds `steps`, which may be NULL. The steps before last for as long as a request has them. */
void workspace_set_steps(struct workspace *workspace, struct counted *steps);

/* Forgets what another process may have changed: steps by an old marker, and attached reports. */
void workspace_refresh(struct workspace *workspace);

/* Drops the session's warnings that were about earlier requests, such as a marker not kept. */
void workspace_drop_warnings(struct workspace *workspace);

/* The selection for a scope, for the caller to drop. NULL on failure. */
struct counted *workspace_select(struct workspace *workspace, const struct scope *scope,
                                 int threads, struct error *error);
