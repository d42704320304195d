#include "analysis/gaps.h"

#include "trace/pileup.h"
#include "trace/soundness.h"

/* Launched work that waits longer than this on an idle GPU is waiting for something else. */
#define LONGEST_LATENCY_NS (30 * MICROSECOND_NS)

/* A launch call that takes longer than this was held up. */
#define LONGEST_LAUNCH_NS (50 * MICROSECOND_NS)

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

const struct reason_words *reason_words(enum reason reason)
{
#define REASON_WORDS(name, ...) {__VA_ARGS__},
    static const struct reason_words words[REASONS] = {GAP_REASONS(REASON_WORDS)};
    return &words[reason];
}

enum reason reason_of_call(struct event call)
{
    static const enum reason reasons[PURPOSES] = {[PURPOSE_SYNC] = REASON_SYNC,
                                                  [PURPOSE_ALLOCATION] = REASON_ALLOCATION,
                                                  [PURPOSE_LOADING] = REASON_LOADING,
                                                  [PURPOSE_PROFILER] = REASON_PROFILER};
    const struct event_class *event_class = event_class_of(call);
    struct event work = event_link(call);
    if (event_class->call.purpose != PURPOSE_COPY)
        return reasons[event_class->call.purpose];
    if (!work.profile)
        return REASON_HOST_CODE;
    const struct event_class *done = event_class_of(work);
    if (class_is_pageable(done))
        return REASON_PAGEABLE_COPY;
    bool involves_host = done->kind == EVENT_COPY ? done->memory.direction != COPY_DEVICE_TO_DEVICE
                                                  : done->kind == EVENT_MEMSET &&
                                                        (done->memory.target == MEMORY_PINNED ||
                                                         done->memory.target == MEMORY_MANAGED);
    return involves_host && !(event_class->flags & CLASS_ASYNC) ? REASON_BLOCKING_COPY
                                                                : REASON_HOST_CODE;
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

/* The same for the tracks of one role of a thread. The answer lasts until the next question. */
static const vec_u32 *events_at(struct explainer *explainer, struct index_range tracks,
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

struct gap_cause {
    enum reason reason;
    struct event call;
};

/* The most telling of a thread's calls: an OS wait inside a CUDA call is that call's business. */
static struct gap_cause cause_at(struct explainer *explainer, uint32_t thread, struct event launch,
                                 int64_t time_ns, int64_t *until_ns)
{
    static const struct {
        enum role role;
        enum reason reason; /* REASON_HOST_CODE where each call has its own */
    } roles[] = {{ROLE_OVERHEAD, REASON_HOST_CODE},
                 {ROLE_CALLS, REASON_HOST_CODE},
                 {ROLE_MPI, REASON_MPI},
                 {ROLE_OS, REASON_OS_WAIT}};
    struct gap_cause cause = {REASON_HOST_CODE, NO_EVENT};
    for (size_t i = 0; i < LENGTH(roles) && !cause.call.profile; i++) {
        struct index_range tracks = explainer->profile->threads.at[thread].tracks[roles[i].role];
        if (!tracks.count)
            continue;
        const vec_u32 *calls = events_at(explainer, tracks, time_ns, until_ns);
        vec_each (id, calls) {
            struct event call = {explainer->profile, *id};
            enum reason reason =
                roles[i].reason == REASON_HOST_CODE ? reason_of_call(call) : roles[i].reason;
            if (reason != REASON_HOST_CODE)
                return (struct gap_cause){reason, call};
            if (event_equals(call, launch))
                cause = (struct gap_cause){span_length(event_span(call)) > LONGEST_LAUNCH_NS
                                               ? REASON_SLOW_LAUNCH
                                               : REASON_LAUNCH,
                                           call};
            else if (roles[i].role == ROLE_CALLS && !cause.call.profile)
                cause.call = call;
        }
    }
    return cause;
}

/* An idle autograd thread is waiting for its main thread, which has the real story. */
static struct gap_cause family_cause_at(struct explainer *explainer, uint32_t thread,
                                        struct event launch, int64_t time_ns, int64_t *until_ns)
{
    struct gap_cause own = cause_at(explainer, thread, launch, time_ns, until_ns);
    uint32_t main_thread = explainer->profile->threads.at[thread].main_thread;
    if (main_thread == NONE || (own.call.profile && own.reason != REASON_OS_WAIT))
        return own;
    struct gap_cause theirs = cause_at(explainer, main_thread, NO_EVENT, time_ns, until_ns);
    return own.reason == REASON_OS_WAIT || theirs.reason != REASON_OS_WAIT ? theirs : own;
}

static void add_part(struct gap_account *account, struct gap_cause cause, int64_t ns)
{
    struct gap_part *part = &account->parts[cause.reason];
    part->ns += ns;
    if (ns > part->call_ns) {
        part->call = cause.call;
        part->call_ns = ns;
    }
}

/* The call that made the work's stream wait for an event, since that stream's previous launch. */
static struct event wait_before(struct event work, struct event launch)
{
    enum { MOST_CALLS = 64 };
    const struct profile *profile = work.profile;
    uint32_t first = profile->events.tracks.at[slices_track_of(&profile->events, launch.id)].first;
    for (uint32_t id = launch.id; id-- > first && launch.id - id <= MOST_CALLS;) {
        struct event call = {profile, id};
        struct event other = event_link(call);
        if (event_class_of(call)->call.purpose == PURPOSE_STREAM_WAIT)
            return call;
        if (other.profile && event_stream(other) == event_stream(work))
            break;
    }
    return NO_EVENT;
}

static struct gap_cause why_queued(const struct gap *gap, struct event launch)
{
    int64_t launched_ns = event_span(launch).end_ns;
    if (gap->before.profile && event_equals(event_link(gap->before), launch))
        return (struct gap_cause){REASON_GRAPH, launch};
    if (gap->whole.end_ns - MAX(launched_ns, gap->whole.start_ns) > LONGEST_LATENCY_NS) {
        struct event wait = wait_before(gap->next, launch);
        return (struct gap_cause){wait.profile ? REASON_STREAM : REASON_UNKNOWN, wait};
    }
    bool was_held = launched_ns <= gap->whole.start_ns && gap->before.profile &&
                    event_stream(gap->before) != event_stream(gap->next);
    return was_held ? (struct gap_cause){REASON_STREAM, NO_EVENT}
                    : (struct gap_cause){REASON_LAUNCH, launch};
}

/* The thread that launched the next work; or where that is not known, its process's main one. */
static uint32_t awaited_thread(const struct explainer *explainer, const struct gap *gap)
{
    struct event launch = gap_launch(gap);
    return launch.profile
               ? event_thread(launch)
               : explainer->profile->processes.at[event_stream(gap_neighbour(gap))->process].feeder;
}

/* Whether work that is not recorded may have run in the gap, or the gap is at the wrong time. */
static bool is_unrecorded(const struct gap *gap)
{
    const struct profile *profile = gap_neighbour(gap).profile;
    if (profile->facts.clock_error_ns)
        return true;
    if (!profile->lost_ns.count || !gap->before.profile)
        return false;
    struct span launches = {event_launch_ns(gap->before),
                            gap->next.profile ? event_launch_ns(gap->next) : gap->whole.end_ns};
    return process_lost_work_in(profile, event_stream(gap_neighbour(gap))->process, launches);
}

/* The reason for all of a gap, where what the host did has no part in it; else REASONS. */
static enum reason whole_reason(const struct explainer *explainer, const struct gap *gap)
{
    bool is_for_migration = gap->next.profile && event_is_migration(gap->next);
    if (is_unrecorded(gap))
        return REASON_UNRECORDED;
    if (is_for_migration && span_length(gap->whole) <= MIGRATION_PAUSE_NS)
        return REASON_MIGRATION;
    if (!gap_launch(gap).profile &&
        ((gap->next.profile && !is_for_migration) || awaited_thread(explainer, gap) == NONE))
        return REASON_UNKNOWN;
    return REASONS;
}

void gap_explain(struct explainer *explainer, const struct gap *gap, struct gap_account *account)
{
    struct event launch = gap_launch(gap);
    enum reason only = whole_reason(explainer, gap);
    *account = (struct gap_account){.largest = only == REASONS ? REASON_UNKNOWN : only};
    if (only != REASONS) {
        account->parts[only].ns = span_length(gap->span);
        return;
    }
    int64_t launched_ns = gap->span.end_ns;
    if (launch.profile)
        launched_ns = CLAMP(event_span(launch).end_ns, gap->span.start_ns, gap->span.end_ns);
    uint32_t thread = launched_ns > gap->span.start_ns ? awaited_thread(explainer, gap) : NONE;
    for (int64_t at_ns = gap->span.start_ns, until_ns = 0; at_ns < launched_ns; at_ns = until_ns) {
        until_ns = launched_ns;
        struct gap_cause cause = family_cause_at(explainer, thread, launch, at_ns, &until_ns);
        if (reason_waits_for_gpu(cause.reason) &&
            event_span(cause.call).start_ns < gap->whole.start_ns)
            account->drained_by = cause.call;
        add_part(account, cause, until_ns - at_ns);
    }
    if (launched_ns < gap->span.end_ns)
        add_part(account, why_queued(gap, launch), gap->span.end_ns - launched_ns);
    for (enum reason reason = 0; reason < REASONS; reason++)
        if (account->parts[reason].ns > account->parts[account->largest].ns)
            account->largest = reason;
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
    const vec_u32 *ranges = by_middle
                                ? events_at(explainer, tracks, gap.start_ns + half_ns, &until_ns)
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
    uint32_t launcher = awaited_thread(explainer, gap);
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
