/* From a request's paths to its session, and what is opened through that. */
#include "base/file.h"
#include "input/formats.h"
#include "request/confine.h"
#include "request/request.h"

/* The suffix counts too, so that a missing or damaged report is not taken for a rank's profile. */
static bool is_meant_as_report(const char *path)
{
    return ncu_is_report(path) ||
           ((file_has_suffix(path, ".ncu-rep") || file_has_suffix(path, ".ncu-repz")) &&
            !input_is_profile(path));
}

/* Reports that stand alone take the place of profiles. */
static void sort_paths(struct workspace *workspace, const vec_text *given)
{
    vec_text_free(&workspace->paths);
    vec_text_free(&workspace->reports);
    bool has_profile = false;
    vec_each (path, given)
        has_profile = has_profile || (!is_meant_as_report(*path) && !session_is_folder(*path));
    vec_each (path, given) {
        if (is_meant_as_report(*path))
            vec_push(&workspace->reports, memory_text(*path));
        else if (!has_profile || !session_is_folder(*path)) /* run* also names run's session */
            vec_push(&workspace->paths, memory_text(*path));
    }
    if (!workspace->paths.count) {
        workspace->paths = workspace->reports;
        workspace->reports = (vec_text){0};
    }
}

/* Of a job, one file that opens is enough. The error is that of the first. */
static bool check_any_opens(const vec_text *paths, struct error *error)
{
    bool is_any = !paths->count || (paths->count == 1 && session_is_folder(paths->at[0]));
    for (size_t i = paths->count; !is_any && i-- > 0;)
        is_any = ncu_is_report(paths->at[i]) || input_identify(paths->at[i], error);
    return is_any;
}

static bool check_reports(const struct request *request, struct error *error)
{
    const struct command *command = request->command;
    const struct workspace *workspace = request->workspace;
    if (command->takes_reports || request->is_guest)
        return true;
    if (!workspace->reports.count &&
        (!workspace->is_reports_only || command->input == INPUT_SESSION))
        return true;
    error_set(
        error, ERROR_FAILED,
        "%s is an Nsight Compute report, and %s takes Nsight Systems profiles and PyTorch traces",
        workspace->is_reports_only ? workspace->paths.at[0] : workspace->reports.at[0],
        command->name);
    return error_hint(error, "nsyscope ncu summary reads it, and ncu diff compares two");
}

void request_expand_job(struct request *request)
{
    vec_text traces = {0};
    const char *folder = request->paths.count == 1 ? request->paths.at[0] : NULL;
    if (!folder || !file_is_folder(folder) || session_is_folder(folder) ||
        !input_list_job(folder, &traces))
        return;
    vec_text_free(&request->paths);
    request->paths = traces;
}

bool request_open_session(struct request *request, struct error *error)
{
    struct workspace *workspace = request->workspace;
    if (request->session)
        return true;
    if (!request_has_profile(request))
        return error_usage(error, "%s needs a profile", request->command->name);
    memory_replace_text(&workspace->session_flag, request_text(request, "session", NULL));
    request_expand_job(request);
    sort_paths(workspace, &request->paths);
    if (!check_any_opens(&workspace->paths, error))
        return false;
    struct session *session = memory_zeroed(1, sizeof *session);
    bool is_open = session_open(session, &workspace->paths, workspace->session_flag,
                                input_identify_capture, error) &&
                   confine_session(workspace, session, error);
    workspace->is_reports_only = is_open && ncu_is_report(workspace->paths.at[0]);
    if (!is_open || !check_reports(request, error)) {
        session_close(session);
        free(session);
        return false;
    }
    request->session = workspace->session = session;
    workspace->lasting_warnings = session->warnings.count;
    return true;
}

bool request_check_session(const struct request *request, struct error *error)
{
    const struct session *session = request->session;
    if (!session->is_astray || request->is_guest)
        return true;
    error_set(error, ERROR_FAILED, "%s", session->warnings.at[0]);
    return error_hint(error, "move that folder away, or give --session DIR for this profile");
}

bool request_open_store(const struct request *request, struct named_store *store,
                        enum named_store_kind kind, struct result *result, struct error *error)
{
    if (!request_check_session(request, error))
        return false;
    named_store_open(store, request->session, kind);
    if (result)
        result_warn_each(result, &store->problems);
    return true;
}
