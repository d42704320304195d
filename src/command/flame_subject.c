#include "command/flame_subject.h"

#include "analysis/range_flame.h"
#include "analysis/samples.h"

const struct subject_words subject_words[FLAME_SUBJECTS] = {
    [SUBJECT_GPU] = {"gpu", "GPU time", "heaviest GPU work", "no GPU work"},
    [SUBJECT_CPU] = {"cpu", "CPU time", "most self time", "no NVTX range"},
    [SUBJECT_NATIVE] = {"native", "CPU samples", "most samples", "no CPU sample"},
    [SUBJECT_PYTHON] = {"python", "Python samples", "most samples", "no Python sample"},
};

static enum stack_source source_of(enum flame_subject subject)
{
    return subject == SUBJECT_PYTHON ? STACKS_PYTHON : STACKS_NATIVE;
}

static bool has_events(const struct trace *trace, enum role role)
{
    vec_each (profile, &trace->profiles)
        if (profile_role_events(*profile, role).count)
            return true;
    return false;
}

/* Without samples, an empty graph at least says what the profile lacks. */
bool subject_is_offered(const struct trace *trace, enum flame_subject subject)
{
    if (subject_is_sampled(subject))
        return trace_has_stacks(trace, source_of(subject));
    return has_events(trace, subject == SUBJECT_GPU ? ROLE_WORK : ROLE_RANGES) ||
           (!trace_has_stacks(trace, STACKS_NATIVE) && !trace_has_stacks(trace, STACKS_PYTHON));
}

enum flame_subject subject_after(const struct trace *trace, enum flame_subject subject)
{
    do
        subject = (subject + 1) % FLAME_SUBJECTS;
    while (!subject_is_offered(trace, subject));
    return subject;
}

enum flame_subject subject_telling(const struct trace *trace, const struct iterations *iterations,
                                   uint32_t index)
{
    const struct iteration *step = index == NONE ? NULL : &iterations->all.at[index];
    bool has_work = has_events(trace, ROLE_WORK);
    if (has_work && (!step || step->work.gpu_ns >= iteration_time_ns(step) / 4))
        return SUBJECT_GPU;
    if (trace_has_stacks(trace, STACKS_PYTHON))
        return SUBJECT_PYTHON;
    if (trace_has_stacks(trace, STACKS_NATIVE))
        return SUBJECT_NATIVE;
    return !has_work || iterations->names.at[index].text ? SUBJECT_CPU : SUBJECT_GPU;
}

static bool make_of_samples(struct flame *flame, const struct request *request,
                            enum stack_source source, bool is_bottom_up, struct error *error)
{
    struct sample_query query = {request->trace, &request->scope, source, .load = &request->load};
    struct sample_set set;
    bool is_made = sample_set_make(&set, &query, error);
    if (is_made && !set.recorded && set.skipped + set.without_payload)
        is_made =
            error_failed(error, "no sample has a stack that can be read; report samples says why");
    if (is_made)
        flame_of_samples(flame, &set, is_bottom_up);
    sample_set_free(&set);
    return is_made;
}

bool subject_make_flame(struct flame *flame, const struct request *request,
                        enum flame_subject subject, bool is_bottom_up, struct error *error)
{
    struct selection selection;
    if (subject_is_sampled(subject))
        return make_of_samples(flame, request, source_of(subject), is_bottom_up, error);
    if (!selection_init(&selection, request->trace, &request->scope, request->load.threads, error))
        return false;
    struct flame_recipe recipe = {subject == SUBJECT_GPU ? MEASURE_GPU : MEASURE_CPU,
                                  .is_grouped = true};
    bool is_wanted = !progress_cancelled(request->load.progress);
    if (is_wanted)
        flame_of_ranges(flame, &selection, recipe);
    selection_free(&selection);
    return is_wanted || error_cancelled(error);
}
