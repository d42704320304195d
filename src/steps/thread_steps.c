/* One thread's turns: making them, where each one's ownership ends, and their pace. */
#include "base/statistics.h"
#include "loops.h"
#include "trace/range_names.h"

uint32_t loop_next_sibling(const struct profile *profile, uint32_t node)
{
    const struct forest *forest = &profile->outline.forest;
    struct event range = outline_event(profile, node);
    uint32_t end = forest_end(forest, node);
    if (!range.profile || !(event_label(range)->flags & LABEL_UNCLOSED))
        return end;
    uint32_t child = node + 1;
    while (child < end &&
           event_label(outline_member(profile, child))->group != event_label(range)->group)
        child = forest_end(forest, child);
    return child;
}

/* The child that takes over from a range that never closed; or NONE. */
static uint32_t successor_of(const struct profile *profile, uint32_t node)
{
    if (!(event_label(outline_member(profile, node))->flags & LABEL_UNCLOSED))
        return NONE;
    uint32_t next = loop_next_sibling(profile, node);
    return next < forest_end(&profile->outline.forest, node) ? next : NONE;
}

struct loop_range loop_range_of(const struct profile *profile, uint32_t node)
{
    struct tally all = tally_all(profile);
    struct span span = event_span(outline_member(profile, node));
    uint32_t next = successor_of(profile, node);
    if (next == NONE)
        return (struct loop_range){span, tally_of(&all, node)};
    span.end_ns = event_span(outline_member(profile, next)).start_ns;
    return (struct loop_range){span, tally_between(&all, node, next)};
}

struct turn turn_of_range(const struct profile *profile, uint32_t node)
{
    struct event range = outline_member(profile, node);
    struct span own = slice_span(&profile->events, range.id);
    bool is_unclosed = event_label(range)->flags & LABEL_UNCLOSED;
    /* The profiler closes what is open when it stops. */
    bool is_cut_off = is_unclosed || (own.start_ns < 0 && own.end_ns > 0) ||
                      (profile->facts.capture_ns && own.end_ns == profile->facts.capture_ns);
    struct turn turn = {
        .profile = profile,
        .span = event_span(range),
        .event = range.id,
        .thread = event_thread(range),
        .status = is_cut_off ? ITERATION_CUT_OFF : ITERATION_STEADY,
    };
    turn.process = profile->threads.at[turn.thread].process;
    uint32_t next = successor_of(profile, node);
    if (next != NONE)
        turn.span.end_ns = event_span(outline_member(profile, next)).start_ns;
    return turn;
}

struct turn turn_of_launches(struct event first, struct event last)
{
    struct event end = event_link(last).profile ? event_link(last) : last;
    return (struct turn){
        .profile = first.profile,
        .span = {event_launch_ns(first), MAX(event_span(end).end_ns, event_launch_ns(first))},
        .event = first.id,
        .process = event_stream(first)->process,
        .thread = event_thread(first),
    };
}

/* Finds the program's own ranges around spans of one thread that come in order of start. */
struct enclosure {
    const struct profile *profile;
    struct track tracks[16];
    size_t count;
    uint32_t judged[16]; /* on each track, the range that `is_own` is about */
    bool is_own[16];
};

static struct enclosure enclosure_of(const struct turn *turn)
{
    struct enclosure enclosure = {.profile = turn->profile};
    struct run tracks = turn->thread == NONE
                            ? (struct run){0}
                            : turn->profile->threads.at[turn->thread].tracks[ROLE_RANGES];
    for (; enclosure.count < MIN(tracks.count, LENGTH(enclosure.tracks)); enclosure.count++) {
        enclosure.tracks[enclosure.count] =
            profile_track(turn->profile, tracks.first + (uint32_t)enclosure.count);
        enclosure.judged[enclosure.count] = NONE;
    }
    return enclosure;
}

static int64_t length_of(const struct profile *profile, uint32_t range)
{
    return range == NONE ? INT64_MAX : slice_length(&profile->events, range);
}

/* The shortest range around two turns that is neither of them, or NONE. */
static uint32_t range_around(struct enclosure *enclosure, const struct turn *turn)
{
    const struct profile *profile = enclosure->profile;
    struct span both = span_union(turn[0].span, turn[1].span);
    uint32_t found = NONE;
    for (size_t i = 0; i < enclosure->count; i++) {
        struct track *track = &enclosure->tracks[i];
        if (track->first + 1 < track->end &&
            track_span(track, track->first + 1).start_ns <= both.start_ns)
            track->first = track_seek(track, both.start_ns + 1) - 1;
        uint32_t range = track->first;
        if (!span_contains(track_span(track, range), both) || range == turn->event ||
            length_of(profile, range) > length_of(profile, found))
            continue;
        if (enclosure->judged[i] != range) {
            const struct label *label = event_label((struct event){profile, range});
            enclosure->judged[i] = range;
            enclosure->is_own[i] =
                range_role_of(profile, label) < RANGE_OPERATOR &&
                !((label->flags & LABEL_UNCLOSED) &&
                  label->group == event_label((struct event){profile, turn->event})->group);
        }
        if (enclosure->is_own[i])
            found = range;
    }
    return found;
}

/* A turn's parent is the innermost range that it shares with a neighbour. */
static void find_parents(struct turn *turns, size_t count)
{
    struct enclosure enclosure = enclosure_of(turns);
    uint32_t before = NONE;
    for (size_t i = 0; i < count; i++) {
        uint32_t after = i + 1 < count ? range_around(&enclosure, &turns[i]) : NONE;
        bool is_after_inner = length_of(turns->profile, after) < length_of(turns->profile, before);
        turns[i].parent = is_after_inner ? after : before;
        before = after;
    }
    for (size_t i = 0; i < count; i++)
        turns[i].ends_loop |= i + 1 == count || turns[i].parent != turns[i + 1].parent;
}

/* Of the loop that ends with the last turn: the median time from start to start, or 0. */
static int64_t usual_distance_ns(const struct turn *turns, size_t count)
{
    vec_i64 distances = {0};
    for (size_t i = 0; i + 1 < count; i++)
        if (turns[i].family == turns[count - 1].family)
            vec_push(&distances, turns[i + 1].span.start_ns - turns[i].span.start_ns);
    int64_t median_ns = MAX(median_of(distances.at, distances.count), 0);
    vec_free(&distances);
    return median_ns;
}

/* Where the next loop begins at once, the last turn of a loop has a period like any other. */
static void end_loop(struct turn *turns, size_t count, bool has_next)
{
    struct turn *last = &turns[count - 1];
    int64_t usual_ns = usual_distance_ns(turns, count);
    int64_t until_ns = last->span.start_ns + usual_ns;
    if (last->parent != NONE)
        until_ns = MIN(until_ns, event_span((struct event){last->profile, last->parent}).end_ns);
    last->until_ns = MAX(until_ns, MAX(last->span.end_ns, last->span.start_ns + 1));
    if (!has_next)
        return;
    last->until_ns = MIN(last->until_ns, last[1].span.start_ns);
    last->ends_loop =
        last[1].span.start_ns - last->until_ns > MAX(usual_ns, span_length(last->span)) / 4;
}

void turns_bound(struct turn *turns, size_t count, bool is_recorded)
{
    find_parents(turns, count);
    for (size_t i = 0, first = 0; !is_recorded && i < count; i++) {
        if (turns[i].ends_loop) {
            end_loop(turns + first, i + 1 - first, i + 1 < count);
            first = i + 1;
        } else {
            turns[i].until_ns = turns[i + 1].span.start_ns;
        }
    }
    for (size_t i = 0; is_recorded && i + 1 < count; i++)
        turns[i].until_ns = MIN(turns[i].until_ns, turns[i + 1].span.start_ns);
}

void turns_pace(struct turn *turns, size_t count)
{
    int64_t computed_ns = NO_TIME;
    for (size_t i = 0; i < count; i++) {
        turns[i].paced_ns = MAX(turns[i].span.start_ns, computed_ns);
        turns[i].next_paced_ns = NO_TIME;
        if (i && !turns[i - 1].ends_loop)
            turns[i - 1].next_paced_ns = turns[i].paced_ns;
        computed_ns = MAX(computed_ns, turns[i].work.computed_ns);
    }
}
