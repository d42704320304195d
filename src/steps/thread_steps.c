/* One thread's steps: making them, where each one's ownership ends, and their periods. */
#include "base/statistics.h"
#include "loops.h"

uint32_t loop_next_sibling(const struct profile *profile, uint32_t node)
{
    const struct forest *forest = &profile->range_tree.forest;
    struct event range = range_tree_event(profile, node);
    uint32_t end = forest_end(forest, node);
    if (!range.profile || !(event_class_of(range)->flags & CLASS_UNCLOSED))
        return end;
    uint32_t child = node + 1;
    while (child < end &&
           event_class_of(range_tree_member(profile, child))->group != event_class_of(range)->group)
        child = forest_end(forest, child);
    return child;
}

/* The child that takes over from a range that never closed; or NONE. */
static uint32_t successor_of(const struct profile *profile, uint32_t node)
{
    if (!(event_class_of(range_tree_member(profile, node))->flags & CLASS_UNCLOSED))
        return NONE;
    uint32_t next = loop_next_sibling(profile, node);
    return next < forest_end(&profile->range_tree.forest, node) ? next : NONE;
}

struct loop_range loop_range_of(const struct profile *profile, uint32_t node)
{
    struct tally all = tally_all(profile);
    struct span span = event_span(range_tree_member(profile, node));
    uint32_t next = successor_of(profile, node);
    if (next == NONE)
        return (struct loop_range){span, tally_of(&all, node)};
    span.end_ns = event_span(range_tree_member(profile, next)).start_ns;
    return (struct loop_range){span, tally_between(&all, node, next)};
}

struct thread_step thread_step_of_range(const struct profile *profile, uint32_t node)
{
    struct event range = range_tree_member(profile, node);
    struct span own = slice_span(&profile->events, range.id);
    bool is_unclosed = event_class_of(range)->flags & CLASS_UNCLOSED;
    /* The profiler closes what is open when it stops. */
    bool is_cut_off = is_unclosed || (own.start_ns < 0 && own.end_ns > 0) ||
                      (profile->facts.capture_ns && own.end_ns == profile->facts.capture_ns);
    struct thread_step step = {
        .profile = profile,
        .span = event_span(range),
        .event = range.id,
        .thread = event_thread(range),
        .status = is_cut_off ? ITERATION_CUT_OFF : ITERATION_STEADY,
    };
    step.process = profile->threads.at[step.thread].process;
    uint32_t next = successor_of(profile, node);
    if (next != NONE)
        step.span.end_ns = event_span(range_tree_member(profile, next)).start_ns;
    return step;
}

struct thread_step thread_step_of_launches(struct event first, struct event last)
{
    struct event end = event_link(last).profile ? event_link(last) : last;
    return (struct thread_step){
        .profile = first.profile,
        .span = {event_launch_ns(first), MAX(event_span(end).end_ns, event_launch_ns(first))},
        .event = first.id,
        .process = event_stream(first)->process,
        .thread = event_thread(first),
    };
}

/* A thread's outermost tracks of ranges. Each starts at the range that was last looked at. */
struct enclosure {
    struct track tracks[16];
    size_t count;
};

static int64_t length_of(const struct profile *profile, uint32_t range)
{
    return range == NONE ? INT64_MAX : slice_length(&profile->events, range);
}

/* The shortest range around a step and the next one that is neither of them; or NONE. */
static uint32_t range_around(struct enclosure *enclosure, const struct thread_step *step)
{
    const struct profile *profile = step->profile;
    struct span both = span_union(step[0].span, step[1].span);
    uint32_t found = NONE;
    for (size_t i = 0; i < enclosure->count; i++) {
        struct track *track = &enclosure->tracks[i];
        if (track->first + 1 < track->end &&
            track_span(track, track->first + 1).start_ns <= both.start_ns)
            track->first = track_seek(track, both.start_ns + 1) - 1;
        uint32_t range = track->first;
        if (!span_contains(track_span(track, range), both) || range == step->event ||
            length_of(profile, range) > length_of(profile, found))
            continue;
        const struct event_class *around = event_class_of((struct event){profile, range});
        bool is_unclosed_step =
            (around->flags & CLASS_UNCLOSED) &&
            around->group == event_class_of((struct event){profile, step->event})->group;
        if (around->meaning.range_role < RANGE_OPERATOR && !is_unclosed_step)
            found = range;
    }
    return found;
}

/* A step's parent is the innermost range that it shares with a neighbour. */
static void find_parents(struct thread_step *steps, size_t count)
{
    struct enclosure enclosure;
    struct index_range tracks = steps->thread == NONE
                                    ? (struct index_range){0}
                                    : steps->profile->threads.at[steps->thread].tracks[ROLE_RANGES];
    enclosure.count = MIN(tracks.count, LENGTH(enclosure.tracks));
    for (uint32_t i = 0; i < enclosure.count; i++)
        enclosure.tracks[i] = profile_track(steps->profile, tracks.first + i);
    uint32_t before = NONE;
    for (size_t i = 0; i < count; i++) {
        uint32_t after = i + 1 < count ? range_around(&enclosure, &steps[i]) : NONE;
        bool is_after_inner = length_of(steps->profile, after) < length_of(steps->profile, before);
        steps[i].parent = is_after_inner ? after : before;
        before = after;
    }
    for (size_t i = 0; i < count; i++)
        steps[i].ends_loop |= i + 1 == count || steps[i].parent != steps[i + 1].parent;
}

/* Of the loop that ends with the last step: the median time from start to start, or 0. */
static int64_t usual_distance_ns(const struct thread_step *steps, size_t count)
{
    vec_i64 distances = {0};
    for (size_t i = 0; i + 1 < count; i++)
        if (steps[i].family == steps[count - 1].family)
            vec_push(&distances, steps[i + 1].span.start_ns - steps[i].span.start_ns);
    int64_t median_ns = MAX(median_of(distances.at, distances.count), 0);
    vec_free(&distances);
    return median_ns;
}

/* Ends the last step of a loop. If the next loop begins at once, it has a period like any other. */
static void end_loop(struct thread_step *steps, size_t count, bool has_next)
{
    struct thread_step *last = &steps[count - 1];
    int64_t usual_ns = usual_distance_ns(steps, count);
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

void thread_steps_bound(struct thread_step *steps, size_t count, bool is_recorded)
{
    find_parents(steps, count);
    for (size_t i = 0, first = 0; !is_recorded && i < count; i++) {
        if (steps[i].ends_loop) {
            end_loop(steps + first, i + 1 - first, i + 1 < count);
            first = i + 1;
        } else {
            steps[i].until_ns = steps[i + 1].span.start_ns;
        }
    }
    for (size_t i = 0; is_recorded && i + 1 < count; i++)
        steps[i].until_ns = MIN(steps[i].until_ns, steps[i + 1].span.start_ns);
}

void thread_steps_set_periods(struct thread_step *steps, size_t count)
{
    int64_t computed_ns = NO_TIME;
    for (size_t i = 0; i < count; i++) {
        steps[i].period_start_ns = MAX(steps[i].span.start_ns, computed_ns);
        steps[i].period_end_ns = NO_TIME;
        if (i && !steps[i - 1].ends_loop)
            steps[i - 1].period_end_ns = steps[i].period_start_ns;
        computed_ns = MAX(computed_ns, steps[i].work.computed_ns);
    }
}
