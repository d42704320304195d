/* From a request's paths to its session, and what is opened through that. */
#include <inttypes.h>

#include "base/file.h"
#include "nsys/capture_id.h"
#include "nsys/format.h"
#include "part.h"
#include "request/command.h"
#include "request/confine.h"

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
    bool ignored = false;
    is_lost = is_lost ? is_lost : &ignored;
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
    if (!session_open(&request->own_session, &request->paths, folder, nsys_identify_capture,
                      is_lost, error) ||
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

bool request_open_store(const struct request *request, struct named_store *store,
                        enum named_store_kind kind, struct result *result, struct error *error)
{
    if (!request_check_session(request, error))
        return false;
    named_store_open(store, request->session, kind);
    for (size_t i = 0; result && i < store->problems.count; i++)
        result_warn(result, store->problems.at[i]);
    return true;
}

/* The place of the file that has a rank. How many ranks a file has shows only in its GPU work. */
static bool find_rank(const struct request *request, uint32_t rank, size_t *place,
                      struct error *error)
{
    VEC(struct file_origin) origins = {0};
    struct job job = {0};
    bool is_found = request->trace || request_survey(request, &job, error);
    if (request->trace)
        vec_append(&origins, request->trace->origins.at, request->trace->origins.count);
    vec_each (digest, &job.digests)
        vec_push(&origins, digest->origin);
    vec_u32 wanted = {.at = &rank, .count = 1};
    is_found = is_found && origins_check_ranks(origins.at, origins.count, &wanted, error);
    vec_each (origin, &origins)
        if (rank - origin->first_rank < MAX(origin->rank_gpus, 1))
            *place = origin->place;
    job_free(&job);
    vec_free(&origins);
    return is_found;
}

struct export_file *request_open_export(const struct request *request, struct result *result,
                                        struct error *error)
{
    size_t count = request->session->profiles.count;
    size_t place = 0;
    if (request_find(request, "rank") &&
        !find_rank(request, (uint32_t)request_integer(request, "rank", 0), &place, error))
        return NULL;
    const struct session_profile *opened = &request->session->profiles.at[place];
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
