/* What each node of a merged tree costs its step or its run. analysis/tree.h defines that. */
#include "analysis/breakdown.h"
#include "merged.h"

/* A node is small below 1% of its root, if it is also below 5% of its parent. */
enum { ROOT_PARTS = 100, PARENT_PARTS = 20 };

/* The GPU that a thread, or else one of its helpers, launches work on; or NONE. */
static uint32_t gpu_fed_by(const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    for (uint32_t helper = own->first_helper; !own->operations && helper != NONE;
         helper = own->next_helper)
        own = &profile->threads.at[helper];
    if (!own->operations)
        return NONE;
    /* The first launches of a process often go to GPU 0, whichever it then uses. */
    uint32_t middle = profile->launched.at[own->first_launched + own->operations / 2];
    return event_stream((struct event){profile, middle})->gpu;
}

struct idle_clock idle_clock_of(const struct subset *subset, uint32_t thread)
{
    const struct profile *profile = subset->profile;
    uint32_t gpu = thread == NONE ? NONE : gpu_fed_by(profile, thread);
    if (gpu == NONE)
        return (struct idle_clock){.limits = SPAN_NONE};
    struct track work = profile_union(profile, gpu, UNION_ALL);
    struct span known = profile_shift(profile, profile->gpus.at[gpu].known);
    return (struct idle_clock){work, work.first, span_common(known, subset->window)};
}

/* Most spans are short and follow the last, and cost a few steps along the track. */
int64_t idle_clock_read(struct idle_clock *clock, struct span span)
{
    enum { NEAR = 8 };
    const struct track *work = &clock->work;
    span = span_common(span, clock->limits);
    if (!span_length(span))
        return 0;
    uint32_t end = MIN(clock->slice + NEAR, work->end);
    bool is_behind =
        clock->slice > work->first && track_span(work, clock->slice - 1).end_ns > span.start_ns;
    if (is_behind || (end < work->end && track_span(work, end).start_ns < span.end_ns)) {
        clock->slice = track_within(work, span).first;
        return span_length(span) - track_coverage(work, span).covered_ns;
    }
    while (clock->slice < end && track_span(work, clock->slice).end_ns <= span.start_ns)
        clock->slice++;
    int64_t idle_ns = span_length(span);
    for (uint32_t at = clock->slice; at < end && track_span(work, at).start_ns < span.end_ns; at++)
        idle_ns -= span_overlap(track_span(work, at), span);
    return idle_ns;
}

struct hidden_finder {
    vec_hidden_work found;
    struct span span;
};

static void note_hidden(void *context, struct event work, int64_t exposed_ns)
{
    struct hidden_finder *finder = context;
    int64_t hidden_ns = span_overlap(event_span(work), finder->span) - exposed_ns;
    if (hidden_ns > 0)
        vec_push(&finder->found, (struct hidden_work){work.id, hidden_ns});
}

vec_hidden_work hidden_work_of(const struct subset *subset, struct span span)
{
    struct subset part = *subset;
    struct hidden_finder finder = {.span = part.window = span_common(span, subset->window)};
    for (uint32_t gpu = 0; span_length(part.window) && gpu < subset->profile->gpus.count; gpu++)
        for (enum activity activity = ACTIVITY_NCCL;
             subset->profile->gpus.at[gpu].streams.count > 1 && activity <= ACTIVITY_COPY;
             activity++)
            breakdown_each_exposed((struct gpu_scope){&part, gpu}, activity, note_hidden, &finder);
    vec_sort_by(work, &finder.found, work->id);
    return finder.found;
}

void merged_weigh(struct merged *merged)
{
    size_t count = merged->nodes.count;
    int64_t *below_idle_ns = memory_zeroed(count, sizeof *below_idle_ns);
    int64_t *below_ns = memory_zeroed(count, sizeof *below_ns);
    for (size_t id = count; id-- > 0;) {
        struct merged_node *own = &merged->nodes.at[id];
        uint32_t parent = own->parent;
        int64_t outside_ns = parent == NONE ? own->idle_ns - below_idle_ns[id] : 0;
        bool is_work = own->work.operations && !below_ns[id];
        if (parent == NONE)
            own->idle_ns = MAX(own->idle_ns, below_idle_ns[id]);
        int64_t weight_ns =
            own->is_aside && !is_work
                ? MAX(own->cpu_ns, below_ns[id])
                : number_add((int64_t)own->work.gpu_ns - own->hidden_ns, own->idle_ns);
        if (own->kind != ROW_STEP)
            own->weight_ns = weight_ns;
        if (parent != NONE) {
            merged->nodes.at[parent].hidden_ns += own->hidden_ns;
            below_ns[parent] = number_add(below_ns[parent], own->weight_ns);
            below_idle_ns[parent] = number_add(below_idle_ns[parent], own->idle_ns);
        } else if (outside_ns > own->weight_ns / ROOT_PARTS) {
            uint32_t idle = merged_enter_own(merged, (uint32_t)id, ROW_IDLE, own->first);
            merged->nodes.at[idle].weight_ns = merged->nodes.at[idle].idle_ns = outside_ns;
        }
    }
    free(below_idle_ns);
    free(below_ns);
}

void merged_set_against(struct merged *merged, const struct merged *usual)
{
    uint32_t *others = memory_zeroed(merged->nodes.count, sizeof *others);
    for (uint32_t id = 0; id < merged->nodes.count; id++) {
        struct path_key key;
        memcpy(&key, intern_key(&merged->nodes.keys, id), sizeof key);
        bool is_root = key.parent == NONE;
        key.parent = is_root ? NONE : others[key.parent];
        others[id] = is_root || key.parent != NONE
                         ? intern_find(&usual->nodes.keys, &key, sizeof key)
                         : NONE;
        if (is_root && !(merged->has_period && usual->has_period))
            continue;
        merged->nodes.at[id].usual_ns =
            others[id] == NONE ? 0 : usual->nodes.at[others[id]].weight_ns;
    }
    free(others);
}

static void add_small(struct merged_node *sum, const struct merged_node *small)
{
    sum->count++;
    sum->weight_ns = number_add(sum->weight_ns, small->weight_ns);
    sum->idle_ns = number_add(sum->idle_ns, small->idle_ns);
    if (small->usual_ns >= 0)
        sum->usual_ns = number_add(MAX(sum->usual_ns, 0), small->usual_ns);
    work_add(&sum->work, small->work);
}

void merged_fold_small(struct merged *merged)
{
    struct sifted {
        int64_t root_ns;
        uint32_t small_children;
        bool has_large_child;
        bool is_small;
    };
    uint32_t count = (uint32_t)merged->nodes.count;
    struct sifted *sifted = memory_zeroed(count, sizeof *sifted);
    for (uint32_t id = 0; id < count; id++) {
        const struct merged_node *own = &merged->nodes.at[id];
        sifted[id].root_ns = own->parent == NONE ? own->weight_ns : sifted[own->parent].root_ns;
        if (own->parent == NONE)
            continue;
        int64_t least_ns = MIN(sifted[id].root_ns / ROOT_PARTS,
                               merged->nodes.at[own->parent].weight_ns / PARENT_PARTS);
        sifted[id].is_small = MAX(own->weight_ns, own->usual_ns) < least_ns;
        sifted[own->parent].small_children += sifted[id].is_small;
        sifted[own->parent].has_large_child |= !sifted[id].is_small;
    }
    for (uint32_t id = 0; id < count; id++) {
        struct merged_node own = merged->nodes.at[id];
        if (!sifted[id].is_small || sifted[own.parent].small_children < 2 ||
            !sifted[own.parent].has_large_child)
            continue;
        uint32_t anchor = own.first_replayed == NONE ? own.first : own.first_replayed;
        uint32_t small = merged_enter_own(merged, own.parent, ROW_SMALL, anchor);
        add_small(&merged->nodes.at[small], &own);
        merged->nodes.at[id].parent = small;
    }
    free(sifted);
}
