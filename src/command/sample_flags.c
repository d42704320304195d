#include "sample_flags.h"

#include "analysis/host_code.h"

enum stack_source request_sample_source(const struct request *request)
{
    bool has_only_python = trace_has_stacks(request->trace, STACKS_PYTHON) &&
                           !trace_has_stacks(request->trace, STACKS_NATIVE);
    return has_only_python || request_find(request, "python") ? STACKS_PYTHON : STACKS_NATIVE;
}

static void add_notes(struct result *result, const struct sample_set *set,
                      const struct sample_query *query)
{
    const struct recording_advice *advice = profile_advice(trace_first(query->trace));
    bool is_python = query->source == STACKS_PYTHON;
    if (set->without_payload)
        result_note(result,
                    "%s were exported without their stacks; export the report again with %s",
                    number_of(set->without_payload, "Python sample").text, advice->payloads_option);
    if (set->recorded && set->files.at->stacks->period_ns)
        result_note(result, "these are the recorded Python frames, looked at every %s",
                    duration_text(set->files.at->stacks->period_ns).text);
    if (set->recorded && set->files.at->stacks->lacks_threads)
        result_note(result,
                    "an nsys from before 2025 does not say whose each sample is, so they are "
                    "of all Python's threads, waiting ones too, under the sampler's name");
    if (set->skipped)
        result_note(result, "%s left out, for a stack that is missing or broken",
                    number_of(set->skipped, "sample").text);
    if (!set->recorded && !set->skipped && !set->without_payload)
        result_note(result, "the capture has no %s samples; %s", is_python ? "Python" : "CPU",
                    is_python ? advice->python_samples : advice->native_samples);
    else if (set->is_idleness_unknown)
        result_note(result, "no GPU work is in scope, so it is unknown when a GPU was idle");
    else if (set->recorded && !set->samples)
        result_note(result, "none of the capture's %s is in scope",
                    number_of(set->recorded, "sample").text);
    else if (set->samples && set->samples / 10 < FEWEST_SAMPLES)
        result_note(result, "%s: too few for the shares to say much",
                    number_of(set->samples, "sample").text);
    if (!is_python && set->without_callers > set->samples / 10)
        result_note(
            result,
            "%s of the samples have no callers, so totals are lower bounds; to unwind each, "
            "profile again with %s",
            number_percent((double)set->without_callers / (double)set->samples).text,
            advice->whole_stacks_option);
    if (set->beside_gpu_work && !set->is_idleness_unknown)
        result_note(result,
                    "%s left out from before a GPU's first work or after its last, which is no gap",
                    number_of(set->beside_gpu_work, "sample").text);
    if (!is_python && trace_has_stacks(query->trace, STACKS_PYTHON))
        result_note(result, "the capture has Python samples too, which --python gives");
}

static void note_forks(struct result *result, const struct profile *profile,
                       const struct load_options *load)
{
    struct buffer text = {0};
    host_code_read_samples(profile, load);
    host_code_add_forks(&text, profile);
    if (text.count)
        result_note(result, "%s", text.at);
    buffer_free(&text);
}

bool request_samples(struct sample_set *set, struct request *request, struct result *result,
                     struct error *error)
{
    struct sample_query query = {request->trace, &request->scope, request_sample_source(request),
                                 request_find(request, "idle") != NULL, &request->load};
    if (!sample_set_make(set, &query, error))
        return false;
    add_notes(result, set, &query);
    if (query.source == STACKS_PYTHON && set->files.count)
        note_forks(result, set->files.at->profile, &request->load);
    return true;
}
