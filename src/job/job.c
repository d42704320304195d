/* From a trace or a folder to a job's members and steps. */
#include "base/file.h"
#include "base/sort.h"
#include "stages.h"

static void number_files(struct job *job)
{
    size_t count = job->digests.count;
    struct file_origin *origins = memory_zeroed(count, sizeof *origins);
    struct buffer missing = {0};
    for (size_t i = 0; i < count; i++) {
        origins[i] = job->digests.at[i].origin;
        origins[i].rank_gpus = (uint32_t)job->digests.at[i].gpus.count;
    }
    job->settlement = origins_settle(origins, count);
    for (size_t i = 0; i < count; i++) {
        job->digests.at[i].origin = origins[i];
        if (!job->settlement.variable)
            job->settlement.size = MAX(job->settlement.size, job->digests.at[i].job_size);
    }
    if (count > 1 || job->digests.at[0].job_size > 1)
        origins_add_missing(&missing, origins, count, job->settlement);
    if (missing.count)
        vec_push(&job->warnings, buffer_take(&missing));
    free(origins);
}

/* Where a file holds a whole machine, its GPUs are the ranks, in their order. */
static void list_members(struct job *job)
{
    vec_each (digest, &job->digests)
        vec_each (gpu, &digest->gpus)
            vec_push(&job->members, (struct member){.digest = digest,
                                                    .gpu = gpu,
                                                    .file = (uint32_t)(digest - job->digests.at),
                                                    .rank = digest->origin.first_rank +
                                                            (uint32_t)(gpu - digest->gpus.at)});
    vec_sort_by(member, &job->members, member->rank);
    for (uint32_t i = 0; i < job->members.count; i++) {
        const struct member *member = &job->members.at[i];
        member->digest->gpus.at[member->gpu - member->digest->gpus.at].member = i;
        if (member->gpu->calls > job->members.at[job->reference].gpu->calls)
            job->reference = i;
    }
}

/* Adds those of a member's steps that lie before or after all that are known. */
static void extend_steps(struct job *job, const struct member *member)
{
    struct digest_records records = digest_take(member->digest, member->gpu, DIGEST_STEPS);
    struct span known = job->steps.count ? (struct span){job->steps.at[0].span.start_ns,
                                                         vec_last(&job->steps)->span.end_ns}
                                         : SPAN_NONE;
    size_t first = 1;
    size_t last = records.step_count;
    int64_t offset_ns = member_offset_ns(job, member);
    while (first < last && step_middle_ns(&records.steps[first]) + offset_ns < known.start_ns)
        first++;
    while (last > first && step_middle_ns(&records.steps[last - 1]) + offset_ns > known.end_ns)
        last--;
    if (first > 1) {
        size_t kept = job->steps.count;
        vec_resize(&job->steps, kept + first - 1);
        memmove(job->steps.at + first - 1, job->steps.at, kept * sizeof *job->steps.at);
    }
    for (size_t i = 1; i < records.step_count; i = i + 1 == first ? last : i + 1) {
        struct job_step step = {span_shifted(records.steps[i].span, offset_ns),
                                (enum iteration_status)records.steps[i].status, ""};
        memcpy(step.name, records.steps[i].name, sizeof step.name);
        if (i < first)
            job->steps.at[i - 1] = step;
        else if (i >= last)
            vec_push(&job->steps, step);
    }
    digest_put_back(&records);
}

static void list_steps(struct job *job)
{
    extend_steps(job, &job->members.at[job->reference]);
    vec_each (member, &job->members)
        extend_steps(job, member);
    job->has_iterations = job->steps.count > 0;
    for (size_t i = 1; i < job->steps.count; i++) {
        struct span *span = &job->steps.at[i].span;
        span->start_ns = job->steps.at[i - 1].span.end_ns;
        span->end_ns = MAX(span->end_ns, span->start_ns);
    }
    vec_each (step, &job->steps)
        vec_push(&job->names, (struct step_name){.text = step->name,
                                                 .weight_ns = step->status == ITERATION_STEADY
                                                                  ? span_length(step->span)
                                                                  : 0});
    step_names_number(&job->names);
    if (!job->has_iterations)
        vec_push(&job->steps, (struct job_step){SPAN_ALL, ITERATION_STEADY, ""});
}

/* For a job that has its digests in the natural order of their paths. */
static void list_ranks(struct job *job)
{
    job->clocks = memory_zeroed(job->digests.count, sizeof *job->clocks);
    for (size_t i = 0; i < job->digests.count; i++)
        job->clocks[i].uncertainty_ns = -1;
    number_files(job);
    list_members(job);
}

/* Completes a job that has its window, members and clocks. */
static void compare_ranks(struct job *job)
{
    if (!job->members.count)
        return;
    job_match(job);
    job_trace_lateness(job);
    list_steps(job);
}

static void job_settle(struct job *job)
{
    list_ranks(job);
    job_align(job);
    compare_ranks(job);
}

static void take_clocks(struct job *job, const struct trace *trace)
{
    for (size_t i = 0; i < trace->profiles.count; i++)
        job->clocks[i].refinement_ns =
            trace->profiles.at[i]->offset_ns - job->digests.at[i].origin.offset_ns;
    job->has_given_clocks = true;
}

bool job_of_trace(struct job *job, const struct trace *trace,
                  const struct digest_options *digest_options, struct error *error)
{
    *job = (struct job){.window = digest_options->calls_only ? SPAN_ALL : digest_options->window};
    struct digest_options of_file = *digest_options;
    if (trace->profiles.count > 1)
        of_file.iterations = NULL;
    vec_zeroed(&job->digests, trace->profiles.count);
    for (size_t i = 0; i < trace->profiles.count; i++)
        if (!digest_make(&job->digests.at[i], trace->profiles.at[i], &of_file, error))
            return false;
    list_ranks(job);
    if (digest_options_cut_calls(digest_options))
        take_clocks(job, trace);
    else
        job_align(job);
    if (!digest_options->for_clocks)
        compare_ranks(job);
    return true;
}

void job_of_digests(struct job *job, vec_digests digests)
{
    *job = (struct job){.window = SPAN_ALL, .digests = digests};
    job_settle(job);
}

static int by_path(const void *a, const void *b)
{
    const struct digest *first = a;
    const struct digest *second = b;
    int order = strverscmp(first->path, second->path);
    return order ? order : strcmp(first->file, second->file);
}

/* A profile that was moved and digested again is there twice. */
static void drop_twins(struct job *job)
{
    struct interner seen = {0};
    for (size_t i = job->digests.count; i-- > 0;) {
        struct digest *digest = &job->digests.at[i];
        uint32_t known = intern_count(&seen);
        if (intern_text(&seen, document_get_text(digest->source, "content_id", digest->file)) ==
            known)
            continue;
        vec_push(&job->warnings,
                 memory_format("%s is left out, as another digest is of the same profile",
                               digest->file));
        digest_free(digest);
        vec_remove(&job->digests, i);
    }
    intern_free(&seen);
}

/* The recorded places show which are missing, unless the digests come from different lists. */
static void place_digests(struct job *job)
{
    struct digest *all = job->digests.at;
    bool are_one_list = true;
    vec_sort(&job->digests, by_path);
    for (size_t i = 1; i < job->digests.count; i++)
        are_one_list = are_one_list && all[i].job_size == all[0].job_size &&
                       all[i].origin.place > all[i - 1].origin.place;
    for (size_t i = 0; !are_one_list && i < job->digests.count; i++) {
        all[i].origin.place = (uint32_t)i;
        all[i].job_size = 0;
    }
}

bool job_of_folder(struct job *job, const char *folder, struct progress *progress,
                   struct error *error)
{
    vec_text files = {0};
    *job = (struct job){.window = SPAN_ALL, .progress = progress};
    if (!file_list_paths(folder, &files, error))
        return false;
    error_set(error, ERROR_FAILED,
              "%s has no digests, nor just one trace of each rank; name the profiles, or make "
              "digests with nsyscope digest PROFILE... -o DIR",
              folder);
    progress_begin(progress, "reading digests", (int64_t)files.count);
    vec_each (file, &files) {
        progress_advance(progress, 1);
        if (!file_has_suffix(*file, DIGEST_SUFFIX) || progress_cancelled(progress))
            continue;
        struct digest digest;
        if (digest_read(&digest, *file, error)) {
            vec_push(&job->digests, digest);
        } else {
            vec_push(&job->warnings, memory_text(error->message));
            digest_free(&digest);
        }
    }
    vec_text_free(&files);
    progress_begin(progress, NULL, 0);
    if (progress_cancelled(progress))
        return error_cancelled(error);
    drop_twins(job);
    if (!job->digests.count)
        return false;
    place_digests(job);
    job_settle(job);
    return true;
}

void job_free(struct job *job)
{
    vec_each (digest, &job->digests)
        digest_free(digest);
    vec_free(&job->digests);
    vec_each (member, &job->members) {
        vec_each (participation, &member->participations)
            participation_free(participation);
        vec_free(&member->participations);
        vec_free(&member->groups);
    }
    vec_each (group, &job->groups)
        vec_free(&group->members);
    vec_free(&job->members);
    vec_free(&job->groups);
    vec_free(&job->by_end);
    intern_free(&job->chains);
    vec_free(&job->steps);
    vec_free(&job->names);
    vec_free(&job->matches);
    vec_text_free(&job->warnings);
    free(job->clocks);
    *job = (struct job){0};
}

void job_refine_clocks(struct trace *trace)
{
    struct job job;
    if (trace->profiles.count < 2)
        return;
    int64_t *refinements_ns = memory_zeroed(trace->profiles.count, sizeof *refinements_ns);
    bool is_made =
        job_of_trace(&job, trace, &(struct digest_options){.calls_only = true, .for_clocks = true},
                     ERROR_IGNORED);
    for (size_t i = 0; is_made && i < trace->profiles.count; i++)
        refinements_ns[i] = job.clocks[i].refinement_ns;
    trace_refine(trace, refinements_ns);
    job_free(&job);
    free(refinements_ns);
}
