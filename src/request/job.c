#include "request/job.h"

#include "base/file.h"

bool request_has_digests(const struct request *request)
{
    return !request->session && request->paths.count == 1 &&
           digest_folder_has_any(request->paths.at[0]);
}

static bool open_digests(struct request *request, struct job *job, struct error *error)
{
    static const char *const needy[] = {"trim",   "bookmark", "named-filter",
                                        "marker", "session",  "partial"};
    for (size_t i = 0; i < LENGTH(needy); i++)
        if (request_find(request, needy[i]))
            return error_usage(error, "--%s needs the profiles, and not their digests", needy[i]);
    const char *steps = request_text(request, "iteration", NULL);
    if (!job_of_folder(job, request->paths.at[0], request->load.progress, error))
        return false;
    if (steps && !job->has_iterations)
        return error_usage(error, "--iteration: the digests have no iterations");
    return !steps || step_names_pick(&job->names, steps, &request->scope.picked, error) ||
           error_context(error, "--iteration, of digests");
}

static bool open_profiles(struct request *request, struct job *job, struct error *error)
{
    const struct scope *scope = &request->scope;
    const struct iterations *iterations =
        request_open(request, error) ? request_iterations(request, error) : NULL;
    if (!iterations)
        return false;
    progress_begin(request->load.progress, NULL, 0);
    struct digest_options digest_options = {.rule = iterations_rule(iterations),
                                            .window = scope->trimmed ? scope->window : SPAN_ALL,
                                            .threads = request->load.threads,
                                            .iterations = iterations};
    if (!job_of_trace(job, request->trace, &digest_options, error))
        return false;
    job->progress = request->load.progress;
    vec_text_free(&job->warnings);
    vec_text_copy(&job->warnings, &request->trace->warnings);
    return true;
}

static bool check_ranks(const struct request *request, const struct job *job, struct error *error)
{
    vec_u32 present = {0};
    struct buffer list = {0};
    bool valid = true;
    vec_each (member, &job->members)
        vec_push(&present, member->rank);
    numbers_add_runs(&list, &present);
    vec_each (rank, &request->scope.ranks)
        valid = valid && (scope_allows(&present, *rank) ||
                          error_usage(error, "there is no rank %u; the ranks are %s", *rank,
                                      buffer_text(&list)));
    buffer_free(&list);
    vec_free(&present);
    return valid;
}

bool request_open_job(struct request *request, struct job *job, struct index_range *steps,
                      struct error *error)
{
    *job = (struct job){0};
    if (!request_has_digests(request))
        request_expand_job(request);
    bool is_folder = !request->session && request->paths.count == 1 &&
                     file_is_folder(request->paths.at[0]) &&
                     !session_is_folder(request->paths.at[0]);
    if (!(is_folder ? open_digests(request, job, error) : open_profiles(request, job, error)) ||
        !check_ranks(request, job, error))
        return false;
    *steps = job_steps_in(job, &request->scope);
    return true;
}

void job_add_verdict(struct buffer *out, const struct job *job, const struct verdict *verdict)
{
    bool has_matches = false;
    for (size_t i = 0; i < job->members.count; i++)
        has_matches = has_matches || verdict->totals[i].has_matches;
    if (verdict->straggler != SIZE_MAX) {
        buffer_format(out, "rank %u. ", job->members.at[verdict->straggler].rank);
        verdict_add_evidence(out, job, verdict);
    } else {
        buffer_add(out, has_matches ? "none costs the others 2% of their time"
                                    : "unknown, without matched collectives");
        if (has_matches && job->warnings.count)
            buffer_format(out, "; but %s", job->warnings.at[0]);
        else if (has_matches && job->unmatched > (int64_t)job->matches.count / 4)
            buffer_format(out, "; but %s are not matched", number_of(job->unmatched, "call").text);
    }
}
