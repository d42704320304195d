/* From a parsed request to an open session, a loaded trace and a selection. */
#include "analysis/job.h"
#include "analysis/stored.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/text.h"
#include "command/bookmark.h"
#include "command/command.h"
#include "command/confine.h"
#include "nsys/format.h"
#include "trace/build.h"

void request_init(struct request *request, const struct command *command)
{
    *request = (struct request){
        .command = command,
        .load = {.threads = machine_threads(), .use_cache = true, .may_run_nsys = true},
    };
}

void request_borrow(struct request *request, const struct command *command,
                    const struct request *lender)
{
    *request = (struct request){
        .command = command,
        .load = lender->load,
        .root = lender->root,
        .session = lender->session,
        .trace = lender->trace,
        .iterations = lender->iterations,
        .launches = lender->launches,
        .is_reports_only = lender->is_reports_only,
    };
    request->load.progress = NULL;
}

void request_free(struct request *request)
{
    vec_each (argument, &request->arguments) {
        free(argument->text);
        vec_free(&argument->numbers);
    }
    vec_free(&request->arguments);
    vec_text_free(&request->program);
    vec_text_free(&request->paths);
    scope_free(&request->scope);
    request_close(request);
}

void request_close(struct request *request)
{
    cache_writer_finish(&request->cache_writer, false);
    selection_free(&request->selection);
    iterations_free(&request->own_iterations);
    trace_free(&request->own_trace);
    launch_set_free(&request->own_launches);
    vec_text_free(&request->reports);
    request->launches = NULL;
    session_close(&request->own_session);
    request->session = NULL;
    request->trace = NULL;
    request->iterations = NULL;
}

const struct argument *request_find(const struct request *request, const char *name)
{
    for (size_t i = request->arguments.count; i-- > 0;)
        if (!strcmp(request->arguments.at[i].parameter->name, name))
            return &request->arguments.at[i];
    return NULL;
}

const char *request_text(const struct request *request, const char *name, const char *otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->text : otherwise;
}

int64_t request_integer(const struct request *request, const char *name, int64_t otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->integer : otherwise;
}

unsigned request_choices(const struct request *request, const char *name)
{
    unsigned bits = 0;
    vec_each (argument, &request->arguments)
        if (!strcmp(argument->parameter->name, name))
            bits |= (unsigned)argument->integer;
    return bits;
}

double request_real(const struct request *request, const char *name, double otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->real : otherwise;
}

void request_set_session(struct request *request, const char *folder)
{
    vec_push(&request->arguments,
             (struct argument){.parameter = session_parameters, .text = memory_text(folder)});
}

/* So that one that is lost or damaged is not taken for a rank. */
static bool is_meant_as_report(const char *path)
{
    return ncu_is_report(path) ||
           ((file_has_suffix(path, ".ncu-rep") || file_has_suffix(path, ".ncu-repz")) &&
            !nsys_is_profile(path));
}

static void set_reports_aside(struct request *request)
{
    vec_text *paths = &request->paths;
    size_t profiles = 0;
    vec_each (path, paths)
        profiles += !is_meant_as_report(*path);
    for (size_t i = 0; profiles && i < paths->count;) {
        if (is_meant_as_report(paths->at[i])) {
            vec_push(&request->reports, paths->at[i]);
            vec_remove(paths, i);
        } else {
            i++;
        }
    }
}

static bool check_reports(struct request *request, struct error *error)
{
    const struct command *command = request->command;
    request->is_reports_only = ncu_is_report(request->paths.at[0]);
    if (command->takes_reports || (command->input == INPUT_SESSION && !request->reports.count) ||
        !(request->is_reports_only || request->reports.count))
        return true;
    error_set(
        error, ERROR_FAILED, "%s is an Nsight Compute report, and %s takes Nsight Systems profiles",
        request->is_reports_only ? request->paths.at[0] : request->reports.at[0], command->name);
    return error_hint(error, "nsyscope ncu summary reads it, and ncu diff compares two");
}

bool request_open_session(struct request *request, bool *is_lost, struct error *error)
{
    const char *folder = request_text(request, "session", NULL);
    enum nsys_format format = NSYS_EXPORT;
    *is_lost = false;
    if (request->session)
        return true;
    if (!request->paths.count && !folder)
        return error_usage(error, "%s needs a profile", request->command->name);
    set_reports_aside(request);
    /* Of a job, one file that opens is enough. The error is that of the first. */
    bool is_any = !request->paths.count ||
                  (request->paths.count == 1 && session_is_folder(request->paths.at[0]));
    for (size_t i = request->paths.count; !is_any && i-- > 0;)
        is_any = ncu_is_report(request->paths.at[i]) ||
                 nsys_identify(request->paths.at[i], &format, error);
    if (!is_any)
        return false;
    if (!session_open(&request->own_session, &request->paths, folder, is_lost, error) ||
        !confine_session(request, &request->own_session, error) || !check_reports(request, error)) {
        session_close(&request->own_session);
        return false;
    }
    request->session = &request->own_session;
    return true;
}

bool request_check_session(const struct request *request, struct error *error)
{
    const struct session *session = request->session;
    if (!session->is_astray || session != &request->own_session)
        return true;
    error_set(error, ERROR_FAILED, "%s", session->warnings.at[0]);
    return error_hint(error, "move that folder away, or give --session DIR for this profile");
}

bool request_open_shelf(const struct request *request, struct shelf *shelf, enum shelf_kind kind,
                        struct result *result, struct error *error)
{
    if (!request_check_session(request, error))
        return false;
    shelf_open(shelf, request->session, kind);
    for (size_t i = 0; result && i < shelf->problems.count; i++)
        result_warn(result, shelf->problems.at[i]);
    return true;
}

struct export_file *request_open_export(const struct request *request, struct result *result,
                                        struct error *error)
{
    size_t count = request->session->profiles.count;
    size_t rank = (size_t)request_integer(request, "rank", 0);
    if (rank >= count) {
        error_set(error, ERROR_USAGE, "there is no rank %zu; the files are 0 to %zu", rank,
                  count - 1);
        return NULL;
    }
    const struct session_profile *opened = &request->session->profiles.at[rank];
    const char *path = opened->path;
    struct identity now;
    if (!identity_read(&now, path, error))
        return NULL;
    if (!identity_has_same_content(&now, &opened->identity)) {
        error_set(error, ERROR_FAILED, "%s has changed since it was opened; open it again", path);
        return NULL;
    }
    if (count > 1)
        result_note(result, "this is of %s alone; --rank picks another file", path);
    return export_open(path, &request->load, error);
}

bool request_find_iterations(struct request *request, const char *marker, bool regex,
                             struct error *error)
{
    struct iterations found;
    if (!iterations_find(&found, request->trace, marker, regex, error))
        return false;
    iterations_free(&request->own_iterations);
    request->own_iterations = found;
    request->iterations = &request->own_iterations;
    return true;
}

const struct iterations *request_iterations(struct request *request, struct error *error)
{
    const struct session *session = request->session;
    if (!request->iterations &&
        !request_find_iterations(request, session->marker, session->marker_is_regex, error))
        error_set_context(error, "the session's marker (--marker '' drops it)");
    return request->iterations;
}

/* One that matches nothing is not kept. Where it cannot be kept, it still holds for this run. */
static bool take_marker(struct request *request, const char *typed, struct error *error)
{
    struct session *session = request->session;
    char *marker = text_trimmed(typed);
    struct error problem;
    bool found =
        request_find_iterations(request, *marker ? marker : NULL, request->scope.regex, error);
    bool changes = strcmp(marker, session->marker ? session->marker : "") != 0 ||
                   (*marker && request->scope.regex != session->marker_is_regex);
    if (found && changes && (!*marker || request->iterations->all.count) &&
        !session_set_marker(session, *marker ? marker : NULL, request->scope.regex, &problem))
        vec_push(&session->warnings, memory_format("the marker is not kept: %s", problem.message));
    free(marker);
    return found;
}

/* The part of the scope that says when. A point has the window that it was seen in. */
static bool take_bookmark_time(struct request *request, const struct shelved *item,
                               struct error *error)
{
    struct scope *scope = &request->scope;
    struct bookmark bookmark = bookmark_of(item);
    if (scope->trimmed || request_find(request, "iteration") || request->is_reports_only)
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

/* What the flags say themselves comes before what is stored. */
static bool take_shelved(struct request *request, enum shelf_kind kind, const char *name,
                         struct error *error)
{
    struct shelf shelf;
    if (!request_open_shelf(request, &shelf, kind, NULL, error))
        return false;
    const struct shelved *item = shelf_find(&shelf, name, error);
    bool taken = item && (kind == SHELF_FILTERS || take_bookmark_time(request, item, error));
    if (taken) {
        struct scope stored = {0};
        restore_filter(json_object_get(kind == SHELF_FILTERS
                                           ? item->document
                                           : json_object_get(item->document, "view"),
                                       "filter"),
                       &stored);
        scope_fill_in(&request->scope, &stored);
        scope_free(&stored);
    }
    shelf_close(&shelf);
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
    iterations_describe(&reason, scope->iterations, request->trace);
    error_set(error, ERROR_USAGE, "--iteration: %s", reason.at);
    buffer_free(&reason);
    return false;
}

static bool choose_part(struct request *request, struct error *error)
{
    const struct scope *scope = &request->scope;
    if (!scope->trimmed && !scope->gpus.count)
        return error_usage(error, "--partial needs --trim or --gpu, to say which part");
    if (request_find(request, "iteration"))
        return error_usage(
            error, "--partial cannot count iterations, as it does not load those before its part");
    request->load.partial = true;
    request->load.window = scope->trimmed ? scope->window : SPAN_ALL;
    request->load.gpus = scope->gpus;
    return true;
}

/* Any other scope is checked against, or found from, all of the events. */
static bool work_suffices(const struct request *request)
{
    static const char *const needy[] = {"trim",         "iteration", "nvtx",   "bookmark",
                                        "named-filter", "marker",    "partial"};
    bool suffices = request->command->reads_work_only && request->paths.count == 1;
    for (size_t i = 0; i < LENGTH(needy); i++)
        suffices = suffices && !request_find(request, needy[i]);
    return suffices;
}

static bool load_trace(struct request *request, struct error *error)
{
    if (request->is_reports_only) {
        trace_add(&request->own_trace, profile_new_empty(request->paths.at[0]));
        request->trace = &request->own_trace;
        return true;
    }
    request->load.work_suffices = work_suffices(request);
    bool loaded = (!request_find(request, "partial") || choose_part(request, error)) &&
                  nsys_load_trace(&request->own_trace, &request->paths, &request->load, error);
    request->load.gpus = (vec_u32){0};
    if (loaded) {
        job_refine_clocks(&request->own_trace);
        request->trace = &request->own_trace;
        cache_writer_start(&request->cache_writer, request->trace);
    }
    return loaded;
}

bool request_open(struct request *request, struct error *error)
{
    bool is_lost = false;
    if (!request_open_session(request, &is_lost, error))
        return false;
    if (!request->trace && !load_trace(request, error))
        return false;

    const char *marker = request_text(request, "marker", NULL);
    const char *filter = request_text(request, "named-filter", NULL);
    const char *bookmark = request_text(request, "bookmark", NULL);
    const char *iteration = request_text(request, "iteration", NULL);
    return (!marker || take_marker(request, marker, error)) &&
           (!filter || take_shelved(request, SHELF_FILTERS, filter, error)) &&
           (!bookmark || take_shelved(request, SHELF_BOOKMARKS, bookmark, error)) &&
           (!iteration || take_iterations(request, iteration, error)) &&
           scope_check(&request->scope, request->trace, error);
}

void request_refresh(struct request *request)
{
    struct session *session = request->session;
    struct error ignored;
    if (session_refresh_marker(session) && request->trace)
        request_find_iterations(request, session->marker, session->marker_is_regex, &ignored);
}

bool request_open_alike(struct request *other, const struct request *open, vec_text *paths,
                        struct error *error)
{
    const struct session *model = open->session;
    const char *iteration = request_text(open, "iteration", NULL);
    struct run picked = open->scope.picked;
    bool is_lost = false;
    request_init(other, open->command);
    other->load = open->load;
    other->root = open->root;
    other->paths = *paths;
    *paths = (vec_text){0};
    if (open->load.partial)
        return error_usage(error, "two runs cannot be compared with --partial; use --trim alone");
    scope_copy(&other->scope, &open->scope);
    if (!request_open_session(other, &is_lost, error) || !load_trace(other, error) ||
        (model->marker &&
         !request_find_iterations(other, model->marker, model->marker_is_regex, error)))
        return false;
    char *numbers = memory_format("%u-%u", picked.first, picked.first + picked.count - 1);
    bool opened =
        (!picked.count || take_iterations(other, iteration ? iteration : numbers, error)) &&
        scope_check(&other->scope, other->trace, error);
    free(numbers);
    return opened || error_context(error, "%s", other->paths.at[0]);
}

bool request_run(struct request *request, struct result *result, struct error *error)
{
    const struct command *command = request->command;
    bool selects = command->input == INPUT_PROFILES;
    bool is_lost = false;
    if (command->input == INPUT_SESSION && !request_open_session(request, &is_lost, error))
        return false;
    if (selects && !(request_open(request, error) &&
                     selection_init(&request->selection, request->trace, &request->scope,
                                    request->load.threads, error)))
        return false;
    progress_begin(request->load.progress, NULL, 0);
    if (!command->run(request, result, error))
        return false;
    if (selects || command->input == INPUT_SESSION)
        vec_each (warning, &request->session->warnings)
            result_warn(result, *warning);
    for (size_t i = 0; selects && i < request->trace->warnings.count; i++)
        result_warn(result, request->trace->warnings.at[i]);
    vec_each (note, &request->selection.notes)
        if (selects)
            result_note(result, "%s", *note);
    if (selects && command->effect == EFFECT_READS && !result->page.count)
        trace_add_notes(&result->notes, request->trace, command->reads_work_only);
    return true;
}
