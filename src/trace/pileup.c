#include "trace/pileup.h"

#include "base/sort.h"
#include "stages.h"
#include "trace/merge.h"

/* Node i has the children 2i and 2i + 1. The leaves are the listed events, and are not stored. */
static int64_t latest_end_ns(const struct profile *profile, size_t node)
{
    const struct pileups *pileups = &profile->pileups;
    size_t leaves = pileups->latest_end_ns.count;
    if (node < leaves)
        return pileups->latest_end_ns.at[node];
    if (node - leaves >= pileups->events.count)
        return INT64_MIN;
    return slice_span(&profile->events, pileups->events.at[node - leaves]).end_ns;
}

static void add_pileup(struct profile *profile, struct index_range tracks)
{
    struct pileups *pileups = &profile->pileups;
    struct merge merge = {0};
    vec_push(&pileups->all, (struct pileup){tracks.first,
                                            {(uint32_t)pileups->events.count,
                                             profile_events_of(profile, tracks).count}});
    merge_add_tracks(&merge, profile, tracks, SPAN_ALL, NULL);
    for (uint32_t event = 0, track = 0; merge_next(&merge, &event, &track);)
        vec_push(&pileups->events, event);
    merge_free(&merge);
}

void build_pileups(struct build *build)
{
    struct profile *profile = build->profile;
    struct pileups *pileups = &profile->pileups;
    for (enum role role = 0; role < ROLES; role++)
        vec_each (thread, &profile->threads)
            if (tracks_pile_up(thread->tracks[role]))
                add_pileup(profile, thread->tracks[role]);
    if (!pileups->all.count)
        return;
    size_t leaves = 2;
    while (leaves < pileups->events.count)
        leaves *= 2;
    vec_zeroed(&pileups->latest_end_ns, leaves);
    for (size_t node = leaves; node-- > 1;)
        pileups->latest_end_ns.at[node] =
            MAX(latest_end_ns(profile, 2 * node), latest_end_ns(profile, 2 * node + 1));
}

static struct index_range places_of(const struct profile *profile, struct index_range tracks)
{
    const struct pileup *pileup =
        bsearch(&tracks.first, profile->pileups.all.at, profile->pileups.all.count,
                sizeof *profile->pileups.all.at, number_order);
    return pileup ? pileup->places : (struct index_range){0};
}

static int64_t start_at(const struct profile *profile, uint32_t place)
{
    return profile->events.start_ns.at[profile->pileups.events.at[place]];
}

/* The first place whose event starts at `time_ns` or later, on the file's own clock. */
static uint32_t seek(const struct profile *profile, struct index_range places, int64_t time_ns)
{
    uint32_t place = places.first;
    bisect(place, places.first + places.count, start_at(profile, place) < time_ns);
    return place;
}

/* The last place from `first` up to, and without, `end` whose event lasts until `time_ns`. */
static uint32_t last_until(const struct profile *profile, uint32_t first, uint32_t end,
                           int64_t time_ns)
{
    size_t leaves = profile->pileups.latest_end_ns.count;
    if (first >= end)
        return NONE;
    size_t node = leaves + end - 1;
    while (latest_end_ns(profile, node) < time_ns) {
        if ((node & (node - 1)) == 0) /* the first of its level */
            return NONE;
        /* To the node on the left; and where that is a right child, to all of its parent. */
        node--;
        if (node % 2)
            node /= 2;
    }
    while (node < leaves)
        node = 2 * node + (latest_end_ns(profile, 2 * node + 1) >= time_ns);
    return node - leaves >= first ? (uint32_t)(node - leaves) : NONE;
}

uint32_t pileup_around(const struct profile *profile, struct index_range tracks, struct span span)
{
    struct index_range places = places_of(profile, tracks);
    uint32_t begun = seek(profile, places, span.start_ns - profile->offset_ns + 1);
    uint32_t place = last_until(profile, places.first, begun, span.end_ns - profile->offset_ns);
    return place == NONE ? NONE : profile->pileups.events.at[place];
}

int64_t pileup_touching(const struct profile *profile, struct index_range tracks,
                        struct span window, vec_u32 *events)
{
    const uint32_t *listed = profile->pileups.events.at;
    struct index_range places = places_of(profile, tracks);
    struct span own = span_shifted(window, -profile->offset_ns);
    uint32_t begun = seek(profile, places, own.start_ns);
    uint32_t earlier[INNERMOST_TAKEN];
    size_t count = 0;
    for (uint32_t place = begun;
         count < INNERMOST_TAKEN &&
         (place = last_until(profile, places.first, place, own.start_ns + 1)) != NONE;)
        earlier[count++] = listed[place];
    events->count = 0;
    while (count)
        vec_push(events, earlier[--count]);
    for (uint32_t place = begun; place < places.first + places.count; place++) {
        if (start_at(profile, place) >= own.end_ns)
            return start_at(profile, place) + profile->offset_ns;
        vec_push(events, listed[place]);
    }
    return INT64_MAX;
}
