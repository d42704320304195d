/* Which samples a scope keeps. sample_sums.c adds them up. */
#include "analysis/samples.h"

#include "base/pattern.h"
#include "base/sort.h"

static void count_sample(struct file_samples *file, const struct sample *sample)
{
    const uint32_t key[] = {sample->stack, sample->thread};
    struct sample_count *count =
        map_at(&file->counts, key, sizeof key,
               (struct sample_count){key[0], key[1],
                                     .time_ns = sample->time_ns + file->profile->offset_ns});
    count->samples++;
    count->waiting += sample->is_waiting;
    file->samples++;
}

void file_samples_add(struct file_samples *file, struct span span)
{
    struct index_range run = stacks_samples_in(file->stacks, file->profile, span);
    for (uint32_t i = run.first; i < run.first + run.count; i++)
        count_sample(file, &file->stacks->samples.at[i]);
}

bool trace_has_stacks(const struct trace *trace, enum stack_source source)
{
    vec_each (profile, &trace->profiles)
        if (profile_has_stacks(*profile, source))
            return true;
    return false;
}

/* What a scope asks of one file's samples, beside their times. */
struct sieve {
    const struct sample_query *query;
    struct sample_set *set;
    struct file_samples *file;
    vec_bits stacks; /* that the filter keeps; empty without one */
};

static bool sift_stacks(struct sieve *sieve, struct error *error)
{
    const struct scope *scope = sieve->query->scope;
    const struct call_stacks *stacks = sieve->file->stacks;
    struct pattern *pattern =
        pattern_new(scope->filter, scope->regex ? PATTERN_REGEX : PATTERN_SUBSTRING, error);
    vec_bits functions = bits_new(stacks->functions.count);
    sieve->stacks = bits_new(stacks->stacks.count);
    for (size_t i = 0; pattern && i < stacks->functions.count; i++)
        if (pattern_matches(pattern, stacks_name(stacks, stacks->functions.at[i].name)) ||
            pattern_matches(pattern, stacks_name(stacks, stacks->functions.at[i].module)))
            bits_set(functions.at, i);
    for (uint32_t stack = 0; stack < stacks->stacks.count; stack++) {
        uint32_t depth = 0;
        const struct stack_frame *frames = stack_frames(stacks, stack, &depth);
        for (uint32_t i = 0; i < depth; i++)
            if (bits_has(functions.at, frames[i].function))
                bits_set(sieve->stacks.at, stack);
    }
    bool is_sifted = pattern && pattern_finished(pattern, error);
    pattern_free(pattern);
    vec_free(&functions);
    return is_sifted;
}

/* The GPU that a sampled thread's process feeds; NONE for any other, such as a loader's worker. */
static uint32_t gpu_of(const struct file_samples *file, const struct sample *sample)
{
    uint32_t process = file->stacks->threads.at[sample->thread].process;
    return process == NONE ? NONE : file->profile->processes.at[process].rank_gpu;
}

static bool is_in_gap(struct sieve *sieve, const struct sample *sample)
{
    const struct profile *profile = sieve->file->profile;
    int64_t time_ns = sample->time_ns + profile->offset_ns;
    uint32_t own = gpu_of(sieve->file, sample);
    bool is_known = false;
    for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++) {
        struct span known = profile_shift(profile, profile->gpus.at[gpu].known);
        struct track busy = profile_union(profile, gpu, UNION_ALL);
        if ((own != NONE && gpu != own) || !scope_has_gpu(sieve->query->scope, profile, gpu) ||
            time_ns < known.start_ns || time_ns >= known.end_ns)
            continue;
        if (span_exists(track_gap_at(&busy, time_ns)))
            return true;
        is_known = true;
    }
    sieve->set->beside_gpu_work += !is_known;
    return false;
}

static void sift_span(struct sieve *sieve, struct span span)
{
    struct file_samples *file = sieve->file;
    struct index_range run = stacks_samples_in(file->stacks, file->profile, span);
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        const struct sample *sample = &file->stacks->samples.at[i];
        uint32_t gpu = gpu_of(file, sample);
        if (bits_has(sieve->stacks.at, sample->stack) &&
            (gpu == NONE || scope_has_gpu(sieve->query->scope, file->profile, gpu)) &&
            (!sieve->query->only_idle || is_in_gap(sieve, sample)))
            count_sample(file, sample);
    }
}

/* Samples are on the host's clock, and so a step has those from its start to the next step's. */
static struct span window_of(const struct scope *scope)
{
    struct span window = scope->trimmed ? scope->window : SPAN_ALL;
    struct span steps = scope->picked.count ? SPAN_NONE : SPAN_ALL;
    for (uint32_t i = 0; i < scope->picked.count; i++) {
        const struct iteration *step = &scope->iterations->all.at[scope->picked.first + i];
        steps = span_union(steps, (struct span){step->span.start_ns, step->until_ns});
    }
    return span_common(window, steps);
}

/* `ranges` has no subsets where the scope names none. */
static void sift_file(struct sieve *sieve, const struct selection *ranges)
{
    const struct profile *profile = sieve->file->profile;
    struct span window = window_of(sieve->query->scope);
    struct running_union covered = {0};
    vec_spans spans = {0};
    if (ranges->subsets.count) {
        struct index_range all = profile_role_events(profile, ROLE_RANGES);
        subset_each (range, selection_subset(ranges, profile), all)
            vec_push(&spans, event_span(range));
    } else {
        vec_push(&spans, window);
    }
    vec_sort_by(span, &spans, span->start_ns);
    vec_each (span, &spans)
        sift_span(sieve, span_common(running_union_add(&covered, *span), window));
    vec_free(&spans);
}

static bool add_file(struct sample_set *set, const struct sample_query *query,
                     const struct profile *profile, const struct selection *ranges,
                     struct error *error)
{
    const struct call_stacks *stacks = profile_stacks(profile, query->source, query->load, error);
    if (!stacks)
        return false;
    vec_push(&set->files, (struct file_samples){.profile = profile, .stacks = stacks});
    struct sieve sieve = {query, set, .file = vec_last(&set->files)};
    bool is_sifted = !query->scope->filter || sift_stacks(&sieve, error);
    if (is_sifted)
        sift_file(&sieve, ranges);
    vec_free(&sieve.stacks);
    vec_each (count, &sieve.file->counts)
        set->without_callers += stacks->stacks.at[count->stack].count == 1 ? count->samples : 0;
    for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++)
        if (scope_has_gpu(query->scope, profile, gpu) && span_exists(profile->gpus.at[gpu].known))
            set->is_idleness_unknown = false;
    set->samples += sieve.file->samples;
    set->recorded += (int64_t)stacks->samples.count;
    set->skipped += stacks->skipped;
    set->without_payload += stacks->without_payload;
    return is_sifted;
}

bool sample_set_make(struct sample_set *set, const struct sample_query *query, struct error *error)
{
    const struct scope named = {.nvtx = query->scope->nvtx, .regex = query->scope->regex};
    struct selection ranges = {0};
    *set = (struct sample_set){.is_idleness_unknown = query->only_idle};
    if (named.nvtx.count &&
        !selection_init(&ranges, query->trace, &named, query->load->threads, error))
        return false;
    bool is_made = true;
    vec_each (profile, &query->trace->profiles)
        is_made = is_made && (!scope_has_file(query->scope, *profile) ||
                              add_file(set, query, *profile, &ranges, error));
    selection_free(&ranges);
    return is_made;
}

void sample_set_free(struct sample_set *set)
{
    vec_each (file, &set->files)
        map_free(&file->counts);
    vec_free(&set->files);
}
