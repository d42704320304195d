/*
 * Finds the span of the captured work, which the first view fits. A range may begin minutes before
 * the capture or never close, and such an end must not squeeze the rest into one column.
 */
#include "stages.h"
#include "trace/event.h"

static bool is_unclosed(const struct profile *profile, uint32_t event)
{
    return event_class_of((struct event){profile, event})->flags & CLASS_UNCLOSED;
}

static struct span with_time(struct span span, int64_t time_ns)
{
    return span_union(span, (struct span){time_ns, time_ns});
}

/* CUDA's events count whole. Of ranges, only that they had begun or had not yet ended. */
static struct span core_of(const struct profile *profile, int64_t from_ns)
{
    struct span core = SPAN_NONE;
    int64_t earliest_end_ns = INT64_MAX;
    int64_t latest_start_ns = INT64_MIN;
    for (uint32_t i = 0; i < profile->facts.main_tracks; i++) {
        struct track whole = profile_track(profile, i);
        struct track track = track_within(&whole, (struct span){from_ns, SPAN_ALL.end_ns});
        if (track.first == track.end)
            continue;
        struct span first = track_span(&track, track.first);
        struct span last = track_span(&track, track.end - 1);
        if (profile->owners.at[i].role != ROLE_RANGES) {
            core = span_union(core, (struct span){MAX(first.start_ns, from_ns), last.end_ns});
            continue;
        }
        if (!is_unclosed(profile, track.first))
            earliest_end_ns = MIN(earliest_end_ns, first.end_ns);
        latest_start_ns = MAX(latest_start_ns, MAX(last.start_ns, from_ns));
    }
    if (earliest_end_ns != INT64_MAX)
        core = with_time(core, earliest_end_ns);
    return latest_start_ns == INT64_MIN ? core : with_time(core, latest_start_ns);
}

/* Takes in the starts and ends that at most double the span on their side. */
static struct span widen(const struct profile *profile, struct span core)
{
    int64_t slack_ns = span_length(core);
    struct span near = {MAX(core.start_ns - slack_ns, -TIME_LIMIT_NS),
                        MIN(core.end_ns + slack_ns, TIME_LIMIT_NS)};
    for (uint32_t i = 0; i < profile->facts.main_tracks; i++) {
        struct track track = profile_track(profile, i);
        uint32_t first = track_seek(&track, near.start_ns);
        if (first < track.end)
            core = with_time(core, track_span(&track, first).start_ns);
        int64_t end_ns = track_span(&track, track.end - 1).end_ns;
        if (end_ns > core.end_ns && end_ns <= near.end_ns && !is_unclosed(profile, track.end - 1))
            core.end_ns = end_ns;
    }
    return core;
}

void build_extent(struct profile *profile)
{
    struct span extent = SPAN_NONE;
    for (uint32_t i = 0; i < profile->facts.main_tracks; i++) {
        struct track track = profile_track(profile, i);
        extent = span_union(extent, track_extent(&track));
    }
    vec_each (gpu, &profile->gpus)
        extent = span_union(extent, gpu->known);
    /* Time 0 is the start of the capture. */
    struct span core = core_of(profile, extent.end_ns > 0 ? 0 : SPAN_ALL.start_ns);
    vec_each (gpu, &profile->gpus)
        core = span_union(core, gpu->known);
    profile->facts.extent = extent;
    profile->facts.captured = span_length(core) > 0 ? widen(profile, core) : extent;
}
