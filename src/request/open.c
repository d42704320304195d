/* Loading a request's trace, and completing its scope from the session. */
#include "job/job.h"
#include "request/bookmark.h"
#include "request/memos.h"
#include "request/part.h"
#include "request/request.h"
#include "trace/stored.h"

static void free_iterations(void *iterations)
{
    iterations_free(iterations);
}

bool request_find_iterations(struct request *request, struct step_rule rule, struct error *error)
{
    struct counted *steps = counted_new(sizeof(struct iterations), free_iterations);
    bool is_found =
        request_recall_steps(request, rule, steps->value) ||
        iterations_find(steps->value, request->trace, rule, request->load.threads, error);
    if (is_found)
        request_set_steps(request, steps);
    counted_drop(steps);
    return is_found;
}

const struct iterations *request_iterations(struct request *request, struct error *error)
{
    struct workspace *workspace = request->workspace;
    if (!request_check_steps(request, error))
        return NULL;
    if (!request->steps)
        request_set_steps(request, workspace->steps);
    if (request->steps)
        return request->iterations;
    if (request_find_iterations(request, session_step_rule(request->session), error))
        workspace_set_steps(workspace, request->steps);
    else
        error_set_context(error, "the session's marker (--marker '' --keep-marker drops it)");
    return request->iterations;
}

/* A marker that cannot be kept in the session still holds for this command. */
static void keep_marker(struct request *request, struct step_rule rule)
{
    struct session *session = request->session;
    struct error problem;
    if (rule.marker && !request->iterations->all.count)
        vec_push(&session->warnings, memory_text("the marker is not kept, as it matches nothing"));
    else if (!session_set_marker(session, rule.marker, rule.is_regex, &problem))
        vec_push(&session->warnings, memory_format("the marker is not kept: %s", problem.message));
    else
        workspace_set_steps(request->workspace, request->steps);
}

static bool take_marker(struct request *request, struct error *error)
{
    const char *marker = request_trimmed(request, "marker");
    struct step_rule rule = {*marker ? marker : NULL, request->scope.regex};
    bool keeps = request_find(request, "keep-marker");
    if (!request_find(request, "marker"))
        return !keeps || error_usage(error, "--keep-marker needs --marker, to say what to keep");
    if (!request_find_iterations(request, rule, error))
        return false;
    if (keeps && !request->keeps_nothing)
        keep_marker(request, rule);
    if (!request->is_guest)
        workspace_set_steps(request->workspace, request->steps);
    return true;
}

/* Sets the scope's window or steps from a bookmark. A point gives the window of its saved view. */
static bool take_bookmark_time(struct request *request, const struct stored_item *item,
                               struct error *error)
{
    struct scope *scope = &request->scope;
    struct bookmark bookmark = bookmark_of(item);
    if (scope->trimmed || request_find(request, "iteration") || request->workspace->is_reports_only)
        return true;
    if (bookmark.kind == BOOKMARK_ITERATION) {
        if (!(scope->iterations = request_iterations(request, error)))
            return false;
        scope->picked = bookmark_find_iterations(&bookmark, scope->iterations);
    }
    scope->window = bookmark.span;
    scope->trimmed =
        bookmark.kind == BOOKMARK_POINT
            ? restore_span(json_object_get(json_object_get(item->document, "view"), "window"),
                           &scope->window)
            : !scope->picked.count;
    return true;
}

/* Fills in the scope from a named filter or a bookmark. The given flags take precedence. */
static bool take_stored(struct request *request, enum named_store_kind kind, const char *name,
                        struct error *error)
{
    struct named_store store;
    if (!request_open_store(request, &store, kind, NULL, error))
        return false;
    const struct stored_item *item = named_store_find(&store, name, error);
    bool taken = item && (kind == STORE_FILTERS || take_bookmark_time(request, item, error));
    if (taken) {
        struct scope stored = {0};
        restore_filter(json_object_get(kind == STORE_FILTERS
                                           ? item->document
                                           : json_object_get(item->document, "view"),
                                       "filter"),
                       request->trace, &stored);
        scope_fill_in(&request->scope, &stored);
        scope_free(&stored);
    }
    named_store_close(&store);
    return taken;
}

static bool take_iterations(struct request *request, const char *text, struct error *error)
{
    struct scope *scope = &request->scope;
    if (!(scope->iterations = request_iterations(request, error)))
        return false;
    if (scope->iterations->all.count)
        return iterations_pick(scope->iterations, text, &scope->picked, error);
    struct buffer reason = {0};
    iterations_describe(&reason, scope->iterations);
    error_set(error, ERROR_USAGE, "--iteration: %s", reason.at);
    buffer_free(&reason);
    return false;
}

static bool fill_trace(struct trace *trace, struct request *request, struct error *error)
{
    const struct workspace *workspace = request->workspace;
    if (workspace->is_reports_only) {
        trace_add(trace, input_empty_profile(workspace->paths.at[0], NULL));
        return true;
    }
    request->load.work_suffices = request->command->reads_work_only && !request->is_guest &&
                                  workspace->paths.count == 1 &&
                                  !request_flag_needing(request, NEEDS_ALL_KINDS);
    if (request_find(request, "partial") && !request_choose_part(request, error))
        return false;
    if (request->load.partial)
        return request_load_part(request, trace, error);
    bool is_loaded = input_load_job(trace, request->session, &request->load, error);
    if (is_loaded)
        job_refine_clocks(trace);
    else if (error->cause == CAUSE_OUT_OF_MEMORY && request_find(request, "partial"))
        error_set_hint(error, "this needs a whole file; make a small one: export sqlite --partial");
    return is_loaded;
}

static bool load_trace(struct request *request, struct error *error)
{
    struct workspace *workspace = request->workspace;
    struct trace *trace = memory_zeroed(1, sizeof *trace);
    if (!fill_trace(trace, request, error)) {
        free(trace);
        return false;
    }
    request->trace = workspace->trace = trace;
    workspace->lasting_warnings = request->session->warnings.count;
    workspace->load = request->load;
    workspace->load.progress = NULL;
    cache_writer_start(&workspace->cache_writer, trace);
    return true;
}

bool request_open(struct request *request, struct error *error)
{
    if (!request_open_session(request, error))
        return false;
    bool borrows_part = request->trace && request->load.partial;
    if (borrows_part && !request_keep_to_part(request, error))
        return false;
    if (!request->trace && !load_trace(request, error))
        return false;

    const char *filter = request_text(request, "named-filter", NULL);
    const char *bookmark = request_text(request, "bookmark", NULL);
    const char *iteration = request_text(request, "iteration", NULL);
    return take_marker(request, error) &&
           (!filter || take_stored(request, STORE_FILTERS, filter, error)) &&
           (!bookmark || take_stored(request, STORE_BOOKMARKS, bookmark, error)) &&
           (!iteration || take_iterations(request, iteration, error)) &&
           scope_check(&request->scope, request->trace, error);
}

bool request_select(struct request *request, struct error *error)
{
    counted_drop(request->selected);
    request->selected =
        workspace_select(request->workspace, &request->scope, request->load.threads, error);
    request->selection = (struct selection){0};
    if (request->selected)
        request->selection = *(const struct selection *)request->selected->value;
    return request->selected != NULL;
}

bool request_check_time(const struct request *request, int64_t time_ns, struct error *error)
{
    struct span extent = request->trace->extent;
    return (time_ns >= extent.start_ns && time_ns <= extent.end_ns) ||
           error_usage(error, "%s is outside the profile, which runs from %s to %s",
                       duration_text_exact(time_ns).text, duration_text_exact(extent.start_ns).text,
                       duration_text_exact(extent.end_ns).text);
}

static bool has_main_family_of(const struct iterations *iterations, const struct iterations *model)
{
    const char *family = intern_key(&model->texts, model->kinds.at[model->main_kind].family);
    vec_each (kind, &iterations->kinds)
        if (!strcmp(intern_key(&iterations->texts, kind->family), family))
            return true;
    return false;
}

/* Where the other run's own ranges suggest other steps, it is cut at the model's ranges. */
static bool find_iterations_alike(struct request *other, const struct iterations *model,
                                  struct error *error)
{
    if (!request_find_iterations(other, iterations_rule(model), error))
        return false;
    char *pattern = model->method == METHOD_MARKER ? NULL : iterations_pattern(model);
    struct counted *own = counted_hold(other->steps);
    if (pattern && !has_main_family_of(other->iterations, model) &&
        request_find_iterations(other, (struct step_rule){pattern, true}, ERROR_IGNORED) &&
        !(other->iterations->all.count && other->iterations->names.at[0].text))
        request_set_steps(other, own);
    counted_drop(own);
    free(pattern);
    return true;
}

bool request_open_alike(struct request *other, struct request *open, vec_text *paths,
                        struct error *error)
{
    const struct iterations *model = request_iterations(open, error);
    struct index_range picked = open->scope.picked;
    request_init(other, open->command, NULL);
    other->load = open->load;
    other->workspace->root = open->workspace->root;
    other->paths = *paths;
    *paths = (vec_text){0};
    scope_copy(&other->scope, &open->scope);
    if (!model || !request_open_session(other, error) || !load_trace(other, error) ||
        !find_iterations_alike(other, model, error))
        return false;
    struct short_text key =
        picked.count ? step_names_key(&model->names, picked) : (struct short_text){""};
    bool opened = (!picked.count ||
                   take_iterations(other, request_text(open, "iteration", key.text), error)) &&
                  scope_check(&other->scope, other->trace, error);
    return opened || error_context(error, "%s", other->workspace->paths.at[0]);
}
