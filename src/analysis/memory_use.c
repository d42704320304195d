#include "analysis/memory_use.h"

#include "base/sort.h"

static uint32_t rank_of(const struct profile *profile, const struct heap *heap)
{
    if (heap->gpu == NONE && heap->process != NONE)
        return profile_process_rank(profile, heap->process);
    return profile_gpu_rank(profile, heap->gpu);
}

/* Pinned memory goes with the GPUs that its process uses. */
static bool is_on_chosen_gpu(const struct profile *profile, const struct heap *heap,
                             const struct scope *scope)
{
    if (heap->kind != HEAP_PINNED || !scope->gpus.count)
        return scope_allows(&scope->gpus, heap->gpu_number);
    vec_each (stream, &profile->streams)
        if (stream->process == heap->process &&
            scope_allows(&scope->gpus, profile->gpus.at[stream->gpu].number))
            return true;
    return false;
}

static const struct allocation *allocation_at(const struct memory_use *use, uint32_t index)
{
    return &use->profile->allocations.at[use->heap->allocations.first + index];
}

static void count_kept(struct memory_use *use, const struct subset *subset)
{
    use->counted = bits_new(use->heap->allocations.count);
    for (uint32_t i = 0; i < use->heap->allocations.count; i++) {
        const struct allocation *own = allocation_at(use, i);
        uint32_t origin = own->call == NONE ? own->range : own->call;
        if (origin != NONE && subset_has(subset, origin))
            bits_set(use->counted.at, i);
    }
}

struct span memory_step_span(const struct iterations *iterations, uint32_t index)
{
    const struct iteration *step = &iterations->all.at[index];
    if (index + 1 < iterations->all.count && step->period_ns >= 0)
        return (struct span){step->span.start_ns,
                             MAX(step[1].span.start_ns, step->span.start_ns + 1)};
    return (struct span){step->span.start_ns, step->span.end_ns + 1};
}

static struct span window_of(const struct scope *scope)
{
    struct span window = scope->trimmed ? scope->window : SPAN_ALL;
    struct index_range picked = scope->picked;
    if (!picked.count)
        return window;
    return span_common(
        window, span_union(memory_step_span(scope->iterations, picked.first),
                           memory_step_span(scope->iterations, picked.first + picked.count - 1)));
}

vec_memory_uses memory_uses_of(const struct selection *selection, const struct scope *scope)
{
    vec_memory_uses uses = {0};
    struct span window = window_of(scope);
    vec_each (subset, &selection->subsets) {
        const struct profile *profile = subset->profile;
        vec_each (heap, &profile->heaps) {
            struct memory_use use = {profile, heap, rank_of(profile, heap), .window = window};
            if (!span_exists(window) || !scope_allows(&scope->ranks, use.rank) ||
                !is_on_chosen_gpu(profile, heap, scope))
                continue;
            if (scope_picks_events(scope))
                count_kept(&use, subset);
            use.levels = heap_levels(profile, heap, use.counted.at);
            for (size_t i = 1; i < use.levels.count; i++)
                use.levels.at[i].time_ns += profile->offset_ns;
            vec_push(&uses, use);
        }
    }
    vec_sort_by(use, &uses, (int64_t)use->heap->kind << 32 | use->rank);
    return uses;
}

void memory_uses_free(vec_memory_uses *uses)
{
    vec_each (use, uses) {
        vec_free(&use->counted);
        vec_free(&use->levels);
    }
    vec_free(uses);
}

/* The level that holds at a moment. The first holds from the beginning of time. */
static size_t level_at(const struct memory_use *use, int64_t time_ns)
{
    size_t next = 1;
    bisect(next, use->levels.count, use->levels.at[next].time_ns <= time_ns);
    return next - 1;
}

int64_t memory_before(const struct memory_use *use, int64_t time_ns)
{
    return use->levels.at[level_at(use, time_ns - 1)].value;
}

struct counter_point memory_peak(const struct memory_use *use, struct span window)
{
    size_t first = level_at(use, window.start_ns);
    struct counter_point peak = {window.start_ns, use->levels.at[first].value};
    for (size_t i = first + 1; i < use->levels.count && use->levels.at[i].time_ns < window.end_ns;
         i++)
        if (use->levels.at[i].value > peak.value)
            peak = use->levels.at[i];
    return peak;
}

static int64_t lowest_of(const int64_t *levels, size_t count)
{
    int64_t lowest = levels[0];
    for (size_t i = 1; i < count; i++)
        lowest = MIN(lowest, levels[i]);
    return lowest;
}

/* Memory that is freed again returns to the same floor, and a single jump moves it only once. */
struct memory_growth memory_growth(const struct memory_use *use,
                                   const struct iterations *iterations, const struct scope *scope)
{
    vec_i64 levels = {0};
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        if (iterations->all.at[i].kind != iterations->main_kind ||
            !iteration_counts(iterations, i, scope))
            continue;
        struct span span = memory_step_span(iterations, i);
        if (!levels.count)
            vec_push(&levels, memory_before(use, span.start_ns));
        vec_push(&levels, memory_before(use, span.end_ns));
    }
    struct memory_growth growth = {(uint32_t)MAX(levels.count, 1) - 1, 0};
    if (growth.steps >= FEWEST_GROWTH_STEPS) {
        size_t third = levels.count / 3;
        size_t distance = levels.count - third;
        int64_t first = lowest_of(levels.at, third);
        int64_t middle = lowest_of(levels.at + distance / 2, third);
        int64_t last = lowest_of(levels.at + distance, third);
        if (COMPARE(middle, first) == COMPARE(last, middle))
            growth.bytes = number_rounded(((double)last - (double)first) / (double)distance);
    }
    vec_free(&levels);
    return growth;
}

void allocation_add_path(struct buffer *out, const struct profile *profile,
                         const struct allocation *allocation)
{
    vec_u32 ranges = {0};
    if (allocation->range == NONE)
        return;
    range_tree_path((struct event){profile, allocation->range}, &ranges);
    vec_push(&ranges, allocation->range);
    vec_each (range, &ranges)
        buffer_add_item(out, " > ", event_merged_name((struct event){profile, *range}));
    vec_free(&ranges);
}

static bool is_live(struct span life, int64_t time_ns)
{
    return life.start_ns <= time_ns && time_ns < life.end_ns;
}

vec_memory_sites memory_sites(const struct memory_use *use)
{
    const struct profile *profile = use->profile;
    struct span window = span_shifted(use->window, -profile->offset_ns);
    int64_t peak_ns =
        MAX(memory_peak(use, use->window).time_ns - profile->offset_ns, BEFORE_CAPTURE_NS);
    MAP(struct memory_site) by_origin = {0};
    struct buffer key = {0};
    for (uint32_t i = 0; i < use->heap->allocations.count; i++) {
        const struct allocation *own = allocation_at(use, i);
        if (!bits_has(use->counted.at, i) || !span_touches(own->life, window))
            continue;
        bool is_earlier = own->life.start_ns == BEFORE_CAPTURE_NS;
        buffer_cut(&key, 0);
        allocation_add_path(&key, profile, own);
        buffer_format(&key, "\n%d %u %s", is_earlier, own->thread,
                      event_merged_name(event_in(profile, own->call)));
        struct memory_site *site =
            map_at(&by_origin, key.at, key.count, (struct memory_site){.first = own});
        if (is_live(own->life, peak_ns)) {
            site->peak_bytes = number_add(site->peak_bytes, own->bytes);
            site->peak_count++;
        }
        if (!is_earlier && own->life.start_ns >= window.start_ns) {
            site->allocated_bytes = number_add(site->allocated_bytes, own->bytes);
            site->allocations++;
        }
        if (is_live(own->life, window.end_ns - 1))
            site->end_bytes = number_add(site->end_bytes, own->bytes);
    }
    vec_memory_sites sites = {0};
    vec_each (site, &by_origin)
        vec_push(&sites, *site);
    vec_sort_by(site, &sites, -site->allocated_bytes);
    vec_sort_by(site, &sites, -site->peak_bytes);
    map_free(&by_origin);
    buffer_free(&key);
    return sites;
}
