#include "sql_file.h"

#include "input/formats.h"
#include "request/part.h"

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

struct export_file *sql_file_open(const struct request *request, struct result *result,
                                  struct error *error)
{
    size_t count = request->session->profiles.count;
    size_t place = 0;
    if (request_find(request, "rank") &&
        !find_rank(request, (uint32_t)request_integer(request, "rank", 0), &place, error))
        return NULL;
    const struct session_profile *opened = &request->session->profiles.at[place];
    const char *path = opened->path;
    if (!identity_check(&opened->identity, path, error))
        return NULL;
    if (count > 1)
        result_note(result, "this is of %s alone; --rank picks another file", path);
    return input_open_database(path, &request->load, error);
}
