/* Threads that burn a core to wait. The profile cannot tell what that costs, so neither does this.
 */
#include "analysis/host_code.h"
#include "rules.h"

enum { FEWEST_SPINNING = 100 };

static const double least_share = 0.25;

/* The samples that spin, of threads that launch nothing. */
struct spinning {
    struct sample_set set;
    struct span span;
    int64_t all; /* samples, of any thread */
};

static bool spins(const struct file_samples *file, const struct sample_count *count)
{
    uint32_t depth = 0;
    uint32_t thread = file->stacks->threads.at[count->thread].thread;
    uint32_t function = stack_frames(file->stacks, count->stack, &depth)->function;
    return (file->stacks->functions.at[function].flags & FUNCTION_SPINS) &&
           (thread == NONE || !file->profile->threads.at[thread].operations);
}

static bool find_spinning(struct spinning *found, const struct diagnosis *diagnosis,
                          const struct scope *scope)
{
    const struct diagnosis_input *input = &diagnosis->input;
    struct sample_query query = {input->selection->trace, scope, STACKS_NATIVE, false, input->load};
    *found = (struct spinning){.span = SPAN_NONE};
    sample_set_make(&found->set, &query, ERROR_IGNORED);
    found->all = found->set.samples;
    found->set.samples = 0;
    vec_each (file, &found->set.files) {
        size_t kept = 0;
        vec_each (count, &file->counts) {
            if (!spins(file, count))
                continue;
            found->set.samples += count->samples;
            found->span =
                span_union(found->span, (struct span){count->time_ns, count->time_ns + 1});
            file->counts.at[kept++] = *count;
        }
        file->counts.count = kept;
    }
    return found->set.samples >= FEWEST_SPINNING &&
           (double)found->set.samples >= least_share * (double)found->all;
}

static void add_finding(struct diagnosis *diagnosis, const struct spinning *found, enum phase phase)
{
    vec_sample_sums threads = samples_sum(&found->set, SAMPLES_BY_THREAD);
    vec_sample_sums modules = samples_sum(&found->set, SAMPLES_BY_MODULE);
    struct finding *finding =
        finding_add_of_host(diagnosis, "spinning-threads", modules.at->file->profile, found->span);
    finding->phase = phase;
    finding->report = "samples --by module";
    finding->figure = phase == PHASE_STEADY ? FIGURE_STEP : FIGURE_RUN;
    buffer_format(&finding->title, "%s%s %s while %s, mostly in %.60s",
                  phase == PHASE_ONE_OFF ? "Outside the steady steps, " : "",
                  number_of((int64_t)threads.count, "thread").text,
                  threads.count > 1 ? "spin" : "spins",
                  threads.count > 1 ? "they wait" : "it waits", modules.at->name);
    buffer_format(
        &finding->evidence,
        "They have %s of %s (%s). Whether that slows the run depends on how many cores are "
        "left for the threads that work.",
        number_count(found->set.samples).text, number_of(found->all, "CPU sample").text,
        number_percent((double)found->set.samples / (double)found->all).text);
    buffer_add(&finding->advice,
               "Give the thread pools fewer threads, with OMP_NUM_THREADS, MKL_NUM_THREADS or "
               "OPENBLAS_NUM_THREADS, or let them sleep, with OMP_WAIT_POLICY=PASSIVE.");
    sample_sums_free(&threads);
    sample_sums_free(&modules);
}

void rule_spinning(struct diagnosis *diagnosis)
{
    const struct diagnosis_input *input = &diagnosis->input;
    const vec_u32 *steady = &diagnosis->steady;
    struct scope scope = *input->scope; /* which lends its parts */
    struct spinning found = {0};
    if (!input->load || !trace_has_stacks(input->selection->trace, STACKS_NATIVE))
        return;
    if (steady->count) {
        scope.iterations = input->iterations;
        scope.picked = (struct index_range){*steady->at, *vec_last(steady) + 1 - *steady->at};
    }
    bool is_found = find_spinning(&found, diagnosis, &scope);
    enum phase phase = diagnosis->main_phase;
    if (!is_found && steady->count) {
        sample_set_free(&found.set);
        is_found = find_spinning(&found, diagnosis, input->scope);
        phase = PHASE_ONE_OFF;
    }
    if (is_found)
        add_finding(diagnosis, &found, phase);
    sample_set_free(&found.set);
}
