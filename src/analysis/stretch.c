#include "analysis/stretch.h"

vec_gpus selection_gpus(const struct selection *selection)
{
    vec_gpus gpus = {0};
    vec_each (subset, &selection->subsets)
        for (uint32_t gpu = 0; gpu < subset->profile->gpus.count; gpu++)
            if (bits_has(subset->gpus.at, gpu))
                vec_push(&gpus, (struct gpu_scope){subset, gpu});
    return gpus;
}

struct reach_on_gpu {
    const struct profile *profile;
    struct run events;
    struct span span;
};

static void extend(void *context, struct event work)
{
    struct reach_on_gpu *reach = context;
    if (work.profile == reach->profile && work.id - reach->events.first < reach->events.count)
        reach->span = span_union(reach->span, event_span(work));
}

static int64_t bound_of(const struct iterations *iterations, uint32_t index,
                        const struct profile *profile, uint32_t gpu)
{
    bool is_end = index == iterations->all.count;
    struct span host = iterations->all.at[index - is_end].span;
    struct reach_on_gpu work = {
        profile, profile_events_of(profile, profile_gpu_tracks(profile, gpu)), SPAN_NONE};
    iteration_each_work(iterations, index - is_end, extend, &work);
    if (is_end)
        return span_union(host, work.span).end_ns;
    if (!span_exists(work.span))
        return host.start_ns;
    struct track all = profile_union(profile, gpu, UNION_ALL);
    struct span gap = track_gap_at(&all, work.span.start_ns - 1);
    return span_exists(gap) ? CLAMP(host.start_ns, gap.start_ns, work.span.start_ns)
                            : work.span.start_ns;
}

vec_i64 stretch_bounds(const struct iterations *iterations, struct run run,
                       const struct profile *profile, uint32_t gpu)
{
    struct span left = profile_shift(profile, profile->gpus.at[gpu].span);
    vec_i64 bounds = {0};
    for (uint32_t i = 0; run.count && i <= run.count; i++) {
        int64_t bound_ns = bound_of(iterations, run.first + i, profile, gpu);
        left.start_ns = CLAMP(bound_ns, left.start_ns, left.end_ns);
        vec_push(&bounds, left.start_ns);
    }
    return bounds;
}

struct span stretch_in_time(struct gpu_scope on, const struct scope *scope)
{
    const struct profile *profile = on.subset->profile;
    struct span stretch = profile_shift(profile, profile->gpus.at[on.gpu].span);
    vec_i64 bounds = stretch_bounds(scope->iterations, scope->picked, profile, on.gpu);
    if (bounds.count)
        stretch = (struct span){bounds.at[0], *vec_last(&bounds)};
    vec_free(&bounds);
    return span_common(stretch, on.subset->window);
}

struct span stretch_in_scope(struct gpu_scope on, const struct scope *scope)
{
    struct track kept = subset_union(on.subset, on.gpu, UNION_ALL);
    struct span work = span_common(track_extent(&kept), on.subset->window);
    if (scope_picks_events(scope))
        return work;
    struct span stretch = stretch_in_time(on, scope);
    return span_exists(work) && span_exists(stretch) ? span_union(stretch, work)
           : span_exists(work)                       ? work
                                                     : stretch;
}
