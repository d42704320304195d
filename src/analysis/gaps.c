#include "analysis/gaps.h"

#include "trace/pileup.h"

struct gap_walk gap_walk_begin(const struct profile *profile, uint32_t gpu, struct span stretch)
{
    struct track work = profile_union(profile, gpu, UNION_ALL);
    return (struct gap_walk){profile, work, track_seek(&work, stretch.start_ns), stretch,
                             profile_shift(profile, profile->gpus.at[gpu].known)};
}

bool gap_walk_next(struct gap_walk *walk, struct gap *gap)
{
    const uint32_t *events = walk->work.slices->item.at;
    while (walk->slice <= walk->work.end && walk->work.first < walk->work.end) {
        uint32_t next = walk->slice++;
        bool has_before = next > walk->work.first;
        bool has_next = next < walk->work.end;
        struct span whole = {
            has_before ? track_span(&walk->work, next - 1).end_ns : walk->known.start_ns,
            has_next ? track_span(&walk->work, next).start_ns : walk->known.end_ns};
        if (whole.start_ns >= walk->stretch.end_ns)
            break;
        if (span_overlap(whole, walk->stretch)) {
            *gap = (struct gap){span_common(whole, walk->stretch), whole,
                                event_in(walk->profile, has_before ? events[next - 1] : NONE),
                                event_in(walk->profile, has_next ? events[next] : NONE)};
            return true;
        }
    }
    return false;
}

struct explainer explainer_new(const struct profile *profile)
{
    struct explainer explainer = {.profile = profile, .wrapped = NONE};
    explainer.hints = memory_zeroed(profile->events.tracks.count, sizeof *explainer.hints);
    return explainer;
}

void explainer_free(struct explainer *explainer)
{
    free(explainer->hints);
    vec_free(&explainer->found);
    *explainer = (struct explainer){0};
}

/* Finds a track's event at a time, if any. Lowers `*until_ns` to when that answer next changes. */
static void find_event_at(struct explainer *explainer, uint32_t number, int64_t time_ns,
                          int64_t *until_ns)
{
    struct track track = profile_track(explainer->profile, number);
    struct track near = track;
    uint32_t hint = explainer->hints[number];
    if (hint > track.first && track_span(&track, hint - 1).start_ns <= time_ns) {
        near.first = near.end = hint;
        for (uint32_t step = 1;
             near.end < track.end && track_span(&track, near.end).start_ns <= time_ns; step *= 2) {
            near.first = near.end;
            near.end += MIN(step, track.end - near.end);
        }
    }
    uint32_t later = explainer->hints[number] = track_seek(&near, time_ns + 1);
    if (later > track.first && track_span(&track, later - 1).end_ns > time_ns) {
        *until_ns = MIN(*until_ns, track_span(&track, later - 1).end_ns);
        vec_push(&explainer->found, later - 1);
    } else if (later < track.end) {
        *until_ns = MIN(*until_ns, track_span(&track, later).start_ns);
    }
}

const vec_u32 *explainer_events_at(struct explainer *explainer, struct index_range tracks,
                                   int64_t time_ns, int64_t *until_ns)
{
    vec_u32 *found = &explainer->found;
    found->count = 0;
    if (!tracks_pile_up(tracks)) {
        for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++)
            find_event_at(explainer, number, time_ns, until_ns);
        return found;
    }
    int64_t next_ns =
        pileup_touching(explainer->profile, tracks, (struct span){time_ns, time_ns + 1}, found);
    size_t open = 0;
    *until_ns = MIN(*until_ns, next_ns);
    vec_each (id, found) {
        int64_t end_ns = event_span((struct event){explainer->profile, *id}).end_ns;
        if (end_ns > time_ns) {
            *until_ns = MIN(*until_ns, end_ns);
            found->at[open++] = *id;
        }
    }
    found->count = open;
    return found;
}

uint32_t gap_awaited_thread(const struct gap *gap)
{
    struct event launch = gap_launch(gap);
    struct event work = gap_neighbour(gap);
    return launch.profile ? event_thread(launch)
                          : work.profile->processes.at[event_stream(work)->process].feeder;
}

struct candidate {
    struct event range;
    int64_t covered_ns;
    int64_t length_ns;
};

/* The ranges that may cover most of a gap. The answer lasts until the next question. */
static const vec_u32 *ranges_in(struct explainer *explainer, struct index_range tracks,
                                struct span gap)
{
    vec_u32 *found = &explainer->found;
    if (tracks_pile_up(tracks)) {
        pileup_touching(explainer->profile, tracks, gap, found);
        return found;
    }
    found->count = 0;
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track track = profile_track(explainer->profile, number);
        uint32_t longest = track_coverage(&track, gap).longest;
        if (longest != NONE)
            vec_push(found, longest);
    }
    return found;
}

/* Whatever covers more than half of the gap covers its middle. */
static void consider_thread(struct explainer *explainer, uint32_t thread, struct span gap,
                            bool by_middle, struct candidate *best)
{
    const struct profile *profile = explainer->profile;
    struct index_range tracks = profile->threads.at[thread].tracks[ROLE_RANGES];
    int64_t half_ns = span_length(gap) / 2;
    int64_t until_ns = 0;
    const vec_u32 *ranges =
        by_middle ? explainer_events_at(explainer, tracks, gap.start_ns + half_ns, &until_ns)
                  : ranges_in(explainer, tracks, gap);
    vec_each (id, ranges) {
        struct event range = {profile, *id};
        int64_t covered_ns = span_overlap(event_span(range), gap);
        struct candidate own = {range, MIN(covered_ns, half_ns + 1),
                                span_length(event_span(range))};
        if (own.covered_ns > best->covered_ns ||
            (own.covered_ns == best->covered_ns && own.length_ns <= best->length_ns))
            *best = own;
    }
}

/* A wrapper lasts at most a tenth longer, and launches nothing else. */
static uint32_t outermost_wrapper(const struct profile *profile, uint32_t range)
{
    const struct range_tree *range_tree = &profile->range_tree;
    struct tally all = tally_all(profile);
    int64_t length_ns = slice_length(&profile->events, range);
    uint32_t node = range_tree->node.at[range];
    for (size_t left = depth_taken(range_tree->forest.depth.at[node]); left > 1; left--) {
        uint32_t parent = range_tree_parent(profile, node);
        if (parent == NONE ||
            slice_length(&profile->events, range_tree->event.at[parent]) - length_ns >
                length_ns / 10 ||
            tally_of(&all, parent).operations != tally_of(&all, node).operations)
            break;
        node = parent;
    }
    return range_tree->event.at[node];
}

struct event gap_range(struct explainer *explainer, const struct gap *gap)
{
    const struct profile *profile = explainer->profile;
    uint32_t launcher = gap_awaited_thread(gap);
    struct candidate best = {NO_EVENT, 0, -1};
    for (int attempt = 0; attempt < 2 && best.covered_ns <= span_length(gap->span) / 2; attempt++)
        for (uint32_t thread = launcher; thread != NONE;
             thread = profile->threads.at[thread].main_thread)
            consider_thread(explainer, thread, gap->span, !attempt, &best);
    if (best.range.profile && best.range.id != explainer->wrapped) {
        explainer->wrapped = best.range.id;
        explainer->wrapper = outermost_wrapper(profile, best.range.id);
    }
    return best.range.profile ? (struct event){profile, explainer->wrapper} : NO_EVENT;
}
