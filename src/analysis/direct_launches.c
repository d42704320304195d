#include "direct_launches.h"

static bool is_in_tree(const struct subset *subset, uint32_t event)
{
    if (!subset->filtered)
        return true;
    if (event_kind((struct event){subset->profile, event}) == EVENT_GIL)
        return bits_has(subset->events.kept.at, event);
    return bits_has(subset->nodes.at, subset->profile->range_tree.node.at[event]);
}

vec_keyed *direct_launches(const struct subset *subset, bool only_kernels)
{
    const struct profile *profile = subset->profile;
    size_t threads = profile->threads.count;
    vec_keyed *launched = memory_zeroed(threads + 1, sizeof *launched);
    for (uint32_t id = 0; id < profile->facts.role_end[ROLE_WORK]; id++) {
        struct event work = {profile, id};
        if (!is_in_tree(subset, id) || (only_kernels && event_kind(work) != EVENT_KERNEL))
            continue;
        uint32_t thread = event_thread(work);
        vec_keyed *own = &launched[thread == NONE ? threads : thread];
        vec_push(own, (struct keyed){event_launch_ns(work), id});
    }
    for (size_t thread = 0; thread < threads; thread++)
        sort_keyed(launched[thread].at, launched[thread].count);
    return launched;
}

void direct_add_ranges(struct merge *ranges, const struct profile *profile, uint32_t thread)
{
    const struct index_range *tracks = profile->threads.at[thread].tracks;
    merge_add_tracks(ranges, profile, tracks[ROLE_RANGES], SPAN_ALL, NULL);
    merge_add_tracks(ranges, profile, tracks[ROLE_GIL], SPAN_ALL, NULL);
}

struct event direct_next_range(struct merge *ranges, const struct subset *subset)
{
    for (uint32_t id = 0, track = 0; merge_next(ranges, &id, &track);) {
        struct event range = {subset->profile, id};
        if (!(event_class_of(range)->flags & CLASS_CROSS_THREAD) && is_in_tree(subset, id))
            return range;
    }
    return NO_EVENT;
}
