#include "request/workspace.h"

#include "base/machine.h"

struct workspace *workspace_new(void)
{
    struct workspace *workspace = memory_zeroed(1, sizeof *workspace);
    workspace->load = (struct load_options){
        .threads = machine_threads(), .use_cache = true, .may_run_nsys = true};
    return workspace_hold(workspace);
}

struct workspace *workspace_hold(struct workspace *workspace)
{
    workspace->holders++;
    return workspace;
}

static void close_reports(struct workspace *workspace)
{
    if (workspace->launches)
        launch_set_free(workspace->launches);
    free(workspace->launches);
    workspace->launches = NULL;
}

/* Returns the lender, which the caller drops. */
static struct workspace *workspace_free(struct workspace *workspace)
{
    struct workspace *lender = workspace->lender;
    cache_writer_finish(&workspace->cache_writer, false);
    counted_drop(workspace->selection);
    scope_free(&workspace->selected);
    counted_drop(workspace->steps);
    close_reports(workspace);
    if (lender) {
        free(workspace->session->marker);
        vec_text_free(&workspace->session->warnings);
    } else {
        if (workspace->trace)
            trace_free(workspace->trace);
        if (workspace->session)
            session_close(workspace->session);
        free(workspace->trace);
    }
    free(workspace->session);
    vec_text_free(&workspace->paths);
    vec_text_free(&workspace->reports);
    free(workspace->session_flag);
    tool_help_free(&workspace->ncu_help);
    free(workspace);
    return lender;
}

void workspace_drop(struct workspace *workspace)
{
    while (workspace && --workspace->holders == 0)
        workspace = workspace_free(workspace);
}

struct workspace *workspace_lend(struct workspace *lender)
{
    struct workspace *loan = workspace_new();
    loan->lender = workspace_hold(lender);
    loan->root = lender->root;
    loan->is_reports_only = lender->is_reports_only;
    loan->load = lender->load;
    loan->trace = lender->trace;
    loan->steps = counted_hold(lender->steps);
    vec_text_copy(&loan->paths, &lender->paths);
    vec_text_copy(&loan->reports, &lender->reports);
    memory_replace_text(&loan->session_flag, lender->session_flag);

    struct session *session = loan->session = memory_zeroed(1, sizeof *session);
    *session = *lender->session;
    session->marker = session->marker ? memory_text(session->marker) : NULL;
    session->warnings = (vec_text){0};
    vec_text_copy(&session->warnings, &lender->session->warnings);
    return loan;
}

void workspace_ask_ncu(struct workspace *workspace)
{
    if (!workspace->has_asked_ncu && workspace->load.may_run_nsys)
        workspace->ncu_help = ncu_ask(NULL);
    workspace->has_asked_ncu = true;
}

void workspace_set_steps(struct workspace *workspace, struct counted *steps)
{
    struct counted *before = workspace->steps;
    workspace->steps = counted_hold(steps);
    counted_drop(before);
}

void workspace_refresh(struct workspace *workspace)
{
    if (session_refresh_marker(workspace->session))
        workspace_set_steps(workspace, NULL);
    if (!workspace->is_reports_only)
        close_reports(workspace);
}

void workspace_drop_warnings(struct workspace *workspace)
{
    vec_text *warnings = &workspace->session->warnings;
    while (warnings->count > workspace->lasting_warnings)
        free(warnings->at[--warnings->count]);
}

static void free_selection(void *selection)
{
    selection_free(selection);
}

struct counted *workspace_select(struct workspace *workspace, const struct scope *scope,
                                 int threads, struct error *error)
{
    /* The page asks for each frame under one filter, and selecting takes a pass over all events. */
    if (!workspace->selection || scope->picked.count ||
        !scope_equals(&workspace->selected, scope)) {
        counted_drop(workspace->selection);
        workspace->selection = counted_new(sizeof(struct selection), free_selection);
        scope_copy(&workspace->selected, scope);
        if (!selection_init(workspace->selection->value, workspace->trace, scope, threads, error)) {
            counted_drop(workspace->selection);
            workspace->selection = NULL;
        }
    }
    return counted_hold(workspace->selection);
}
