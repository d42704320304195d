/* The Nsight Compute reports that a request names, or that its session has attached. */
#include <unistd.h>

#include "base/file.h"
#include "input/formats.h"
#include "request/confine.h"
#include "request/request.h"

/* A missing report is only a warning, as the profile is of use without it. */
static void add_attached(struct launch_set *launches, const struct request *request)
{
    struct session *session = request->session;
    json_t *document = session_read(session, REPORTS_FILE, &session->warnings);
    document_each (entry, json_object_get(document, "reports")) {
        char *beside =
            memory_format("%s/%s", session->folder, document_get_text(entry, "relative_path", "?"));
        char *path = file_full_path(
            access(beside, F_OK) == 0 ? beside : document_get_text(entry, "absolute_path", beside));
        struct error problem;
        if (!confine_path(request->workspace, path, 1, &problem) ||
            !launch_set_add(launches, path, &problem))
            vec_push(&session->warnings,
                     memory_format("an attached report is left out: %s", problem.message));
        free(path);
        free(beside);
    }
    json_decref(document);
}

const struct launch_set *request_launches(struct request *request, struct error *error)
{
    struct workspace *workspace = request->workspace;
    bool has_session = request->session || request_find(request, "session");
    if (workspace->launches)
        return workspace->launches;
    vec_each (path, &request->paths)
        has_session = has_session || session_is_folder(*path) ||
                      (input_is_profile(*path) && !ncu_is_report(*path) &&
                       !file_has_suffix(*path, ".ncu-repz"));
    if (has_session && !request_open_session(request, error))
        return NULL;
    const vec_text *paths = &request->paths;
    if (has_session)
        paths = workspace->is_reports_only ? &workspace->paths : &workspace->reports;
    struct launch_set *launches = memory_zeroed(1, sizeof *launches);
    vec_each (path, paths) {
        if (!launch_set_add(launches, *path, error)) {
            launch_set_free(launches);
            free(launches);
            return NULL;
        }
    }
    if (has_session)
        add_attached(launches, request);
    return workspace->launches = launches;
}

void request_expand_reports(struct request *request)
{
    const char *folder = request->paths.count ? request->paths.at[0] : ".";
    vec_text all = {0};
    vec_text reports = {0};
    bool is_theirs = request->paths.count <= 1 && !request_find(request, "session") &&
                     file_is_folder(folder) && !session_is_folder(folder) &&
                     file_list_paths(folder, &all, ERROR_IGNORED) &&
                     ncu_list_folder(folder, &reports, ERROR_IGNORED) && reports.count;
    vec_each (path, &all)
        is_theirs = is_theirs && (!input_is_profile(*path) || ncu_is_report(*path));
    vec_text_free(is_theirs ? &request->paths : &reports);
    if (is_theirs)
        request->paths = reports;
    vec_text_free(&all);
}
