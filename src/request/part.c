#include "request/part.h"

bool request_choose_part(struct request *request, struct error *error)
{
    const struct scope *scope = &request->scope;
    const struct parameter *flag = request_flag_needing(request, NEEDS_STEPS);
    if (!scope->trimmed && !scope->gpus.count)
        return error_usage(error, "--partial needs --trim or --gpu, to say which part");
    request->load.partial = request->command->part != PART_LACKS && !flag;
    request->load.window = scope->trimmed ? scope->window : SPAN_ALL;
    request->load.samples_whole = request->command->part == PART_SUFFICES;
    if (!request->load.partial)
        vec_push(
            &request->session->warnings,
            memory_format("the whole profile was loaded, as a part would give %s%s other figures",
                          flag ? "--" : "", flag ? flag->name : request->command->name));
    return true;
}

bool request_survey(const struct request *request, struct job *job, struct error *error)
{
    struct load_options options = request->load;
    vec_digests digests = {0};
    bool is_surveyed = true;
    options.partial = false;
    options.work_suffices = true;
    vec_zeroed(&digests, request->workspace->paths.count);
    for (size_t i = 0; i < digests.count; i++) {
        const char *path = request->workspace->paths.at[i];
        const struct identity *identity = &request->session->profiles.at[i].identity;
        struct profile *profile = is_surveyed ? input_load(path, identity, &options, error) : NULL;
        if (!profile && is_surveyed &&
            (error->kind != ERROR_FAILED || error->cause == CAUSE_OUT_OF_MEMORY))
            is_surveyed =
                error_context(error, "the job's clocks and ranks need all of a file's GPU work");
        if (!profile)
            profile = input_empty_profile(path, error->message);
        profile->file_index = (uint32_t)i;
        digest_make(&digests.at[i], profile, &(struct digest_options){.calls_only = true}, error);
        profile_free(profile);
    }
    job_of_digests(job, digests);
    return is_surveyed;
}

static bool load_job_part(struct request *request, struct trace *trace, struct error *error)
{
    size_t count = request->workspace->paths.count;
    struct job job;
    struct load_options options = request->load;
    int64_t *offsets_ns = memory_zeroed(count, sizeof *offsets_ns);
    int64_t *refinements_ns = memory_zeroed(count, sizeof *refinements_ns);
    bool is_loaded = request_survey(request, &job, error);
    for (size_t i = 0; i < count; i++) {
        refinements_ns[i] = job.clocks[i].refinement_ns;
        offsets_ns[i] = job.digests.at[i].origin.offset_ns + refinements_ns[i];
    }
    options.offsets_ns = offsets_ns;
    is_loaded = is_loaded && input_load_job(trace, request->session, &options, error);
    if (is_loaded)
        trace_refine(trace, refinements_ns);
    job_free(&job);
    free(refinements_ns);
    free(offsets_ns);
    return is_loaded;
}

bool request_load_part(struct request *request, struct trace *trace, struct error *error)
{
    request->load.gpus = request->scope.gpus;
    bool is_loaded = request->workspace->paths.count > 1
                         ? load_job_part(request, trace, error)
                         : input_load_job(trace, request->session, &request->load, error);
    request->load.gpus = (vec_u32){0};
    if (is_loaded)
        vec_append(&trace->part_gpus, request->scope.gpus.at, request->scope.gpus.count);
    return is_loaded;
}

static bool refuse(struct error *error, const char *what)
{
    error_set(error, ERROR_USAGE, "%s needs more of the profile than --partial loaded", what);
    return error_hint(error, "open it without --partial");
}

bool request_check_steps(const struct request *request, struct error *error)
{
    return !request->load.partial || request->command->part == PART_IS_SHOWN ||
           refuse(error, "a figure about steps");
}

bool request_keep_to_part(struct request *request, struct error *error)
{
    struct scope *scope = &request->scope;
    const vec_u32 *gpus = &request->trace->part_gpus;
    if (request->command->part == PART_IS_SHOWN)
        return true;
    if (request->command->part == PART_LACKS)
        return refuse(error, request->command->name);
    if (request_find(request, "marker"))
        return refuse(error, "--marker");
    if (scope->trimmed && !span_contains(request->load.window, scope->window))
        return refuse(error, "that window");
    vec_each (gpu, &scope->gpus)
        if (!scope_allows(gpus, *gpu))
            return refuse(error, "that GPU");
    if (!scope->trimmed && request->load.window.start_ns != SPAN_ALL.start_ns) {
        scope->trimmed = true;
        scope->window = request->load.window;
    }
    if (!scope->gpus.count)
        vec_append(&scope->gpus, gpus->at, gpus->count);
    return true;
}
