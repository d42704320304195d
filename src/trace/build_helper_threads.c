/*
 * Finds the threads that work for their process's main thread. PyTorch launches the backward pass
 * from one while the main thread waits in its own ranges, so by thread alone those ranges would
 * lose most of their work.
 */
#include "base/text.h"
#include "stages.h"
#include "trace/event.h"

enum { SAMPLES = 64, DEEPEST_BACKWARD = 32 };

static bool has_autograd_ranges(const struct profile *profile, const vec_u32 *ranges)
{
    for (size_t i = 0; i < MIN(ranges->count, (size_t)SAMPLES); i++)
        if (event_means((struct event){profile, ranges->at[i]}, MEANS_AUTOGRAD))
            return true;
    return false;
}

static bool is_in_backward(const struct profile *profile, const struct thread *main_thread,
                           int64_t time_ns)
{
    struct index_range tracks = main_thread->tracks[ROLE_RANGES];
    for (uint32_t i = 0; i < MIN(tracks.count, (uint32_t)DEEPEST_BACKWARD); i++) {
        struct track track = profile_track(profile, tracks.first + i);
        struct track open = track_within(&track, (struct span){time_ns, time_ns + 1});
        if (open.first < open.end &&
            event_means((struct event){profile, open.first}, MEANS_BACKWARD))
            return true;
    }
    return false;
}

/* Without PyTorch's own ranges or thread names, the user's "backward" range is the only sign. */
static bool launches_in_backward(const struct profile *profile, const struct thread *main_thread,
                                 const vec_u32 *calls)
{
    size_t samples = MIN(calls->count, (size_t)SAMPLES);
    size_t inside = 0;
    for (size_t i = 0; i < samples; i++) {
        uint32_t call = calls->at[i * calls->count / samples];
        inside += is_in_backward(profile, main_thread, profile->events.start_ns.at[call]);
    }
    return samples && 10 * inside >= 9 * samples;
}

static bool is_known_autograd(const struct build *build, size_t thread)
{
    const struct profile *profile = build->profile;
    const struct thread *own = &profile->threads.at[thread];
    return own->tid != profile->processes.at[own->process].pid &&
           (text_starts_with(profile_string(profile, own->name), "pt_autograd") ||
            has_autograd_ranges(profile, &build->orders[thread].events[ROLE_RANGES]));
}

static size_t count_ranges(const struct build *build, uint32_t thread)
{
    return thread == NONE ? 0 : build->orders[thread].events[ROLE_RANGES].count;
}

/* The first thread, unless it has no ranges, or another has ten times its ranges and its work. */
static uint32_t choose_main(const struct build *build, const struct process *process)
{
    const struct thread *threads = build->profile->threads.at;
    uint32_t end = process->threads.first + process->threads.count;
    uint32_t first = NONE;
    uint32_t fullest = NONE;
    for (uint32_t i = process->threads.first; i < end; i++) {
        if (!count_ranges(build, i) || is_known_autograd(build, i))
            continue;
        if (threads[i].tid == process->pid)
            first = i;
        if (count_ranges(build, i) > count_ranges(build, fullest))
            fullest = i;
    }
    if (first == NONE)
        return fullest;
    bool is_outdone = count_ranges(build, fullest) / 10 > count_ranges(build, first) &&
                      threads[fullest].operations / 10 > threads[first].operations;
    return is_outdone ? fullest : first;
}

/* Whether a thread's outermost ranges contain a span. Spans must come in order of start. */
static bool is_inside(const struct track *outermost, uint32_t *slice, struct span span)
{
    while (*slice < outermost->end && track_span(outermost, *slice).end_ns < span.end_ns)
        ++*slice;
    return *slice < outermost->end && track_span(outermost, *slice).start_ns <= span.start_ns;
}

/* Whether a thread launches anything outside its own ranges, and inside those of `main_thread`. */
static bool borrows_ranges(const struct build *build, uint32_t thread, uint32_t main_thread)
{
    const struct profile *profile = build->profile;
    struct track own =
        profile_track(profile, profile->threads.at[thread].tracks[ROLE_RANGES].first);
    struct track theirs =
        profile_track(profile, profile->threads.at[main_thread].tracks[ROLE_RANGES].first);
    uint32_t own_slice = own.first;
    uint32_t their_slice = theirs.first;
    vec_each (call, &build->orders[thread].events[ROLE_CALLS]) {
        struct span span = slice_span(&profile->events, *call);
        if (profile->sides.at[*call].cuda.link == NONE || is_inside(&own, &own_slice, span))
            continue;
        their_slice = MAX(track_seek(&theirs, span.start_ns + 1), theirs.first + 1) - 1;
        if (is_inside(&theirs, &their_slice, span))
            return true;
    }
    return false;
}

static void place_thread(struct build *build, uint32_t index, uint32_t main_thread)
{
    struct profile *profile = build->profile;
    struct thread *thread = &profile->threads.at[index];
    thread->main_thread = thread->first_helper = thread->next_helper = build->orders[index].lender =
        NONE;
    if (main_thread == NONE || main_thread == index)
        return;
    thread->is_autograd =
        is_known_autograd(build, index) ||
        (thread->operations && launches_in_backward(profile, &profile->threads.at[main_thread],
                                                    &build->orders[index].events[ROLE_CALLS]));
    if (thread->is_autograd || (thread->operations && !count_ranges(build, index)))
        thread->main_thread = build->orders[index].lender = main_thread;
    else if (thread->operations && borrows_ranges(build, index, main_thread))
        build->orders[index].lender = main_thread;
}

void build_helper_threads(struct build *build)
{
    struct profile *profile = build->profile;
    vec_each (process, &profile->processes) {
        uint32_t main_thread = choose_main(build, process);
        uint32_t end = process->threads.first + process->threads.count;
        uint32_t most = 0;
        process->feeder = NONE;
        for (uint32_t i = process->threads.first; i < end; i++) {
            const struct thread *thread = &profile->threads.at[i];
            place_thread(build, i, main_thread);
            if (thread->operations > most)
                process->feeder = thread->main_thread == NONE ? i : thread->main_thread;
            most = MAX(most, thread->operations);
        }
    }
    for (uint32_t i = (uint32_t)profile->threads.count; i-- > 0;) {
        struct thread *thread = &profile->threads.at[i];
        if (thread->main_thread != NONE) {
            thread->next_helper = profile->threads.at[thread->main_thread].first_helper;
            profile->threads.at[thread->main_thread].first_helper = i;
        }
    }
}
