#include "analysis/stretch.h"

struct reach_on_gpu {
    const struct profile *profile;
    struct index_range events;
    struct span span;
};

static void extend(void *context, struct event work)
{
    struct reach_on_gpu *reach = context;
    if (work.profile == reach->profile && work.id - reach->events.first < reach->events.count)
        reach->span = span_union(reach->span, event_span(work));
}

/* From where a step begins on a GPU, to where it would end if no step followed. */
static struct span reach_of(const struct iterations *iterations, uint32_t index,
                            const struct profile *profile, uint32_t gpu)
{
    const struct iteration *step = &iterations->all.at[index];
    struct reach_on_gpu work = {
        profile, profile_events_of(profile, profile_gpu_tracks(profile, gpu)), SPAN_NONE};
    iteration_each_work(iterations, index, extend, &work);
    int64_t end_ns = step->period_ns < 0 ? MAX(step->span.end_ns, step->until_ns)
                                         : step->period_start_ns + step->period_ns;
    if (!span_exists(work.span))
        return (struct span){step->period_start_ns, end_ns};
    struct track all = profile_union(profile, gpu, UNION_ALL);
    struct span gap = track_gap_at(&all, work.span.start_ns - 1);
    return (struct span){span_exists(gap)
                             ? CLAMP(step->span.start_ns, gap.start_ns, work.span.start_ns)
                             : work.span.start_ns,
                         MAX(end_ns, work.span.end_ns)};
}

vec_spans stretches_of_steps(const struct iterations *iterations, struct index_range run,
                             const struct profile *profile, uint32_t gpu)
{
    struct span left = profile_shift(profile, profile->gpus.at[gpu].known);
    struct span next = run.count ? reach_of(iterations, run.first, profile, gpu) : SPAN_NONE;
    vec_spans stretches = {0};
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        struct span own = next;
        if (i + 1 < iterations->all.count) {
            next = reach_of(iterations, i + 1, profile, gpu);
            own.end_ns = iterations->all.at[i].period_ns < 0 ? MIN(own.end_ns, next.start_ns)
                                                             : next.start_ns;
        }
        own.start_ns = CLAMP(own.start_ns, left.start_ns, left.end_ns);
        own.end_ns = left.start_ns = CLAMP(own.end_ns, own.start_ns, left.end_ns);
        vec_push(&stretches, own);
    }
    return stretches;
}

struct span stretch_of_step(const struct iterations *iterations, uint32_t index,
                            const struct profile *profile, uint32_t gpu)
{
    vec_spans one = stretches_of_steps(iterations, (struct index_range){index, 1}, profile, gpu);
    struct span stretch = one.count ? one.at[0] : SPAN_NONE;
    vec_free(&one);
    return stretch;
}

struct span stretch_in_time(struct gpu_scope on, const struct scope *scope)
{
    const struct profile *profile = on.subset->profile;
    struct span stretch = profile_shift(profile, profile->gpus.at[on.gpu].known);
    struct index_range picked = scope->picked;
    if (picked.count)
        stretch = span_union(
            stretch_of_step(scope->iterations, picked.first, profile, on.gpu),
            stretch_of_step(scope->iterations, picked.first + picked.count - 1, profile, on.gpu));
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

/* Stretches with their running length. */
struct stretch_sums {
    const vec_spans *stretches;
    vec_i64 before_ns;
    size_t last; /* the one that was found last */
};

/* How much of the stretches lies before a time. */
static int64_t length_before(struct stretch_sums *sums, int64_t time_ns)
{
    const struct span *all = sums->stretches->at;
    if (time_ns < all[sums->last].start_ns || time_ns > all[sums->last].end_ns)
        sums->last = MAX(spans_begun(sums->stretches, time_ns), 1) - 1;
    struct span own = all[sums->last];
    return sums->before_ns.at[sums->last] + span_overlap(own, (struct span){own.start_ns, time_ns});
}

void stretches_each_compute(struct gpu_scope on, const vec_spans *stretches,
                            void (*take)(void *context, struct event work, int64_t ns),
                            void *context)
{
    const struct profile *profile = on.subset->profile;
    struct index_range tracks = profile_gpu_tracks(profile, on.gpu);
    struct stretch_sums sums = {.stretches = stretches};
    struct span all = SPAN_NONE;
    int64_t length_ns = 0;
    vec_each (stretch, stretches) {
        vec_push(&sums.before_ns, length_ns);
        length_ns += span_length(*stretch);
        all = span_union(all, *stretch);
    }
    for (uint32_t i = 0; sums.before_ns.count && i < tracks.count; i++) {
        struct track whole = profile_track(profile, tracks.first + i);
        struct track track = track_within(&whole, all);
        for (uint32_t id = track.first; id < track.end; id++) {
            struct event work = {profile, id};
            if (event_class_of(work)->activity != ACTIVITY_COMPUTE || !subset_has(on.subset, id))
                continue;
            int64_t earlier_ns = length_before(&sums, event_span(work).start_ns);
            int64_t ns = length_before(&sums, event_span(work).end_ns) - earlier_ns;
            if (ns)
                take(context, work, ns);
        }
    }
    vec_free(&sums.before_ns);
}
