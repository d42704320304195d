/* What a CUDA call waits for: in a synchronisation, a free, a blocking copy, polls or a full queue.
 */
#include "base/sort.h"
#include "hold_search.h"
#include "trace/stream_calls.h"

/* A copy to the GPU of up to this size goes into the command itself, and never blocks. */
enum { INLINE_COPY_BYTES = 64 << 10 };

/* A queue is not full with fewer operations than this, unless the profile shows it in other ways.
 */
enum { SHALLOWEST_FULL_QUEUE = 16 };

enum { SAMPLED_CALLS = 64, MOST_TRACKS = 4, FEWEST_POLLS = 3 };

/* Polls that are further apart than this have other work between them. */
#define LONGEST_POLL_PAUSE_NS (200 * MICROSECOND_NS)

/* The own time of a kernel's launch, in a capture where all of them blocked. */
#define USUAL_LAUNCH_NS (5 * MICROSECOND_NS)

/* No shorter call is looked at for a full queue. */
#define SHORTEST_BLOCKED_NS (20 * MICROSECOND_NS)

/* The last work that a thread had launched by the end of a call; or no event. */
static struct event launched_last(struct event call, uint32_t thread)
{
    const struct profile *profile = call.profile;
    if (event_link(call).profile)
        return event_link(call);
    struct index_range launched = thread_launched(&profile->threads.at[thread]);
    uint32_t next = launched_seek(profile, launched, event_span(call).start_ns);
    return next > launched.first ? (struct event){profile, profile->launched.at[next - 1]}
                                 : NO_EVENT;
}

/* One call and its surroundings. */
struct waiter {
    struct hold_search search;
    struct event call;
    struct span span;
    uint32_t thread;
    struct event last; /* what its thread launched last; or no event */
};

static struct waiter waiter_of(struct holds *holds, struct event call)
{
    const struct profile *profile = call.profile;
    struct waiter waiter = {.call = call, .span = event_span(call), .thread = event_thread(call)};
    uint32_t process = profile->threads.at[waiter.thread].process;
    waiter.last = launched_last(call, waiter.thread);
    uint32_t gpu = waiter.last.profile ? event_stream(waiter.last)->gpu
                                       : profile->processes.at[process].rank_gpu;
    waiter.search =
        (struct hold_search){holds, profile, process, gpu, waiter.span.end_ns, EDGE_RETURN};
    return waiter;
}

static int64_t time_after_holds(const struct waiter *waiter)
{
    struct hold last = holds_last(waiter->search.holds);
    int64_t ready_ns = waiter->span.start_ns;
    if (last.work.profile)
        ready_ns = MAX(ready_ns, last.time_ns);
    return waiter->span.end_ns - ready_ns;
}

/* A profile does not say which GPU was current, so of several only work that ends in time counts.
 */
static void add_device(const struct waiter *waiter, bool is_certain)
{
    const struct hold_search *search = &waiter->search;
    struct stream_list streams;
    hold_search_streams(search, true, &streams);
    for (size_t i = 0; i < streams.count; i++)
        is_certain = is_certain && streams.at[i]->gpu == search->gpu;
    for (size_t i = 0; i < streams.count; i++) {
        struct event tail = hold_search_tail(search, streams.at[i], waiter->span.start_ns);
        if (!tail.profile)
            continue;
        int64_t end_ns = event_span(tail).end_ns;
        bool is_current = streams.at[i]->gpu == search->gpu || end_ns > waiter->span.start_ns;
        if (is_current && (is_certain || end_ns <= waiter->span.end_ns + CLOCK_SLACK_NS))
            hold_search_add(search, tail, NO_EVENT);
    }
}

/* False where the profile does not say which stream or event a call waits for. */
static bool add_recorded(const struct waiter *waiter)
{
    struct event call = waiter->call;
    const struct stream_call *entry = stream_call_of(call);
    if (entry && entry->kind == STREAM_CALL_SYNC_EVENT) {
        call = event_in(call.profile, entry->record);
        entry = stream_call_of(call);
    }
    if (!entry || entry->stream == NONE)
        return false;
    hold_search_stream(&waiter->search, entry->stream, call);
    return true;
}

static void add_sync(const struct waiter *waiter)
{
    const struct hold_search *search = &waiter->search;
    if (event_class_of(waiter->call)->flags & CLASS_WAITS_FOR_ALL) {
        add_device(waiter, true);
    } else if (!add_recorded(waiter)) {
        struct event latest = hold_search_latest(search, waiter->span.start_ns, NULL);
        if (latest.profile && event_span(latest).end_ns > waiter->span.start_ns)
            hold_search_infer(search, latest, NO_EVENT);
        if (event_means(waiter->call, MEANS_STREAM_SYNC))
            hold_search_infer(search, waiter->last, NO_EVENT);
    }
    hold_search_coincidence(search, waiter->span.start_ns, LONGEST_RETURN_NS);
    search->holds->own_ns = MIN(time_after_holds(waiter), LONGEST_RETURN_NS);
}

static bool may_block(struct event call, struct event copy)
{
    const struct event_class *event_class = event_class_of(copy);
    bool is_inline =
        class_is_pageable(event_class) && event_class->memory.direction == COPY_HOST_TO_DEVICE &&
        event_class->memory.bytes >= 0 && event_class->memory.bytes <= INLINE_COPY_BYTES;
    return !is_inline && reason_waits_for_gpu(reason_of_call(call));
}

/* As under CUDA_LAUNCH_BLOCKING: the call is mostly its work's time, and ends just after that. */
static bool is_blocking_launch(struct span call, struct span work)
{
    return span_length(call) > LONGEST_LAUNCH_NS && work.end_ns <= call.end_ns + CLOCK_SLACK_NS &&
           call.end_ns - work.end_ns <= LONGEST_RETURN_NS &&
           span_length(work) > span_length(call) / 2;
}

bool work_blocks_its_call(struct event work)
{
    struct event call = event_link(work);
    if (!call.profile || event_span(work).start_ns >= event_span(call).end_ns)
        return false;
    if (event_class_of(call)->call.purpose == PURPOSE_COPY)
        return may_block(call, work);
    return is_blocking_launch(event_span(call), event_span(work));
}

/* A copy from pageable memory returns once its last piece is staged, which is before it ends. */
static void add_own_work(const struct waiter *waiter, struct event work)
{
    struct holds *holds = waiter->search.holds;
    if (work_blocks_its_call(work)) {
        int64_t time_ns = MIN(event_span(work).end_ns, waiter->span.end_ns);
        holds->at[holds->count++] = (struct hold){work, NO_EVENT, time_ns, EDGE_RETURN, false};
    } else {
        struct event before =
            hold_search_tail(&waiter->search, event_stream(work), waiter->span.start_ns);
        hold_search_infer(&waiter->search, before, NO_EVENT);
    }
    holds->own_ns = time_after_holds(waiter);
}

/* What the driver's overhead records say of a call. */
struct overheads {
    int64_t full_ns; /* for which its command buffer was full */
    bool has_other_cause;
};

static struct overheads overheads_in(const struct waiter *waiter)
{
    const struct profile *profile = waiter->call.profile;
    struct index_range tracks = profile->threads.at[waiter->thread].tracks[ROLE_OVERHEAD];
    struct overheads found = {0};
    for (uint32_t i = 0; i < MIN(tracks.count, (uint32_t)MOST_TRACKS); i++) {
        struct track track = profile_track(profile, tracks.first + i);
        struct coverage coverage = track_coverage(&track, waiter->span);
        if (coverage.longest == NONE)
            continue;
        if (event_class_of((struct event){profile, coverage.longest})->call.purpose ==
            PURPOSE_OTHER)
            found.full_ns = MAX(found.full_ns, coverage.covered_ns);
        else
            found.has_other_cause = true;
    }
    return found;
}

/*
 * The time that a call takes where it does not block, or -1: that of the far shorter calls of its
 * kind just before it or at its thread's start, when the queue was empty.
 */
static int64_t usual_length_ns(struct event call)
{
    const struct slices *events = &call.profile->events;
    uint32_t first = events->tracks.at[slices_track_of(events, call.id)].first;
    uint32_t count = MIN(call.id - first, (uint32_t)SAMPLED_CALLS);
    int64_t lengths_ns[2 * SAMPLED_CALLS];
    size_t found = 0;
    for (uint32_t i = 0; i < 2 * count; i++) {
        uint32_t id = i < count ? first + i : call.id - 1 - (i - count);
        if (events->item.at[id] == events->item.at[call.id] &&
            slice_length(events, id) <= slice_length(events, call.id) / 4)
            lengths_ns[found++] = slice_length(events, id);
    }
    if (!found)
        return event_means(call, MEANS_GRAPH_LAUNCH) ? -1 : USUAL_LAUNCH_NS;
    sort_numbers(lengths_ns, found);
    return lengths_ns[(found - 1) / 4];
}

/* The piece of a GPU's busy time that began last before `time_ns`, as its work; or no event. */
static struct event running_at(const struct hold_search *search, int64_t time_ns)
{
    struct track busy = profile_union(search->profile, search->gpu, UNION_ALL);
    uint32_t next = track_seek(&busy, time_ns);
    return next > busy.first ? (struct event){search->profile, busy.slices->item.at[next - 1]}
                             : NO_EVENT;
}

/* Without the driver's record: the call ends just after some work does, or much work is pending. */
static bool seems_full(const struct waiter *waiter)
{
    struct event ended = hold_search_latest(&waiter->search, waiter->span.start_ns, NULL);
    if (!ended.profile || event_span(ended).end_ns <= waiter->span.start_ns)
        ended = NO_EVENT;
    if (ended.profile && waiter->span.end_ns - event_span(ended).end_ns <= LONGEST_LATENCY_NS)
        return true;
    const struct slices *events = &waiter->call.profile->events;
    struct track track =
        profile_track(waiter->call.profile, slices_track_of(events, waiter->last.id));
    return waiter->last.id - track_seek(&track, waiter->span.end_ns) >= SHALLOWEST_FULL_QUEUE;
}

static bool add_full_queue(const struct waiter *waiter)
{
    struct holds *holds = waiter->search.holds;
    int64_t length_ns = span_length(waiter->span);
    if (!waiter->last.profile || event_span(waiter->last).start_ns <= waiter->span.start_ns)
        return false;
    struct overheads overheads = overheads_in(waiter);
    int64_t own_ns = length_ns - overheads.full_ns;
    if (!overheads.full_ns) {
        if (overheads.has_other_cause || length_ns <= LONGEST_LAUNCH_NS ||
            event_span(waiter->last).start_ns <= waiter->span.end_ns || !seems_full(waiter))
            return false;
        own_ns = usual_length_ns(waiter->call);
    }
    int64_t freed_ns = waiter->span.end_ns - own_ns;
    struct event work = own_ns < 0 ? NO_EVENT : running_at(&waiter->search, freed_ns);
    if (!work.profile || event_span(work).end_ns + LONGEST_LATENCY_NS < freed_ns)
        return false;
    holds->at[holds->count++] = (struct hold){
        work, NO_EVENT, MIN(event_span(work).end_ns, freed_ns), EDGE_RETURN, !overheads.full_ns};
    holds->own_ns = time_after_holds(waiter);
    return true;
}

static bool polls_on(struct event call, uint32_t next)
{
    struct event other = {call.profile, next};
    return event_means(other, MEANS_POLL) &&
           event_span(other).start_ns - event_span(call).end_ns <= LONGEST_POLL_PAUSE_NS;
}

/* Polls in a row that stop just after some work has ended are a wait for it, in the last of them.
 */
static bool add_polls(struct holds *holds, struct event call)
{
    const struct slices *events = &call.profile->events;
    struct index_range track = events->tracks.at[slices_track_of(events, call.id)];
    struct event first = call;
    if (call.id + 1 < track.first + track.count && polls_on(call, call.id + 1))
        return false;
    while (first.id > track.first &&
           event_means((struct event){call.profile, first.id - 1}, MEANS_POLL) &&
           polls_on((struct event){call.profile, first.id - 1}, first.id))
        first.id--;
    if (call.id + 1 - first.id < FEWEST_POLLS)
        return false;
    struct waiter waiter = waiter_of(holds, call);
    waiter.span.start_ns = holds->since_ns = event_span(first).start_ns;
    struct event work = hold_search_latest(&waiter.search, waiter.span.start_ns, NULL);
    if (!work.profile || event_span(work).end_ns <= waiter.span.start_ns ||
        waiter.span.end_ns - event_span(work).end_ns > LONGEST_POLL_PAUSE_NS)
        return false;
    hold_search_infer(&waiter.search, work, NO_EVENT);
    holds->own_ns = time_after_holds(&waiter);
    return true;
}

bool holds_of_call(struct holds *holds, struct event call)
{
    const struct event_class *event_class = event_class_of(call);
    enum purpose purpose = event_class->call.purpose;
    struct event work = event_link(call);
    bool frees = event_means(call, MEANS_FREE) && !(event_class->flags & CLASS_ASYNC);
    bool blocks = work.profile &&
                  (purpose == PURPOSE_COPY ? may_block(call, work) : work_blocks_its_call(work));
    bool enqueues =
        work.profile || purpose == PURPOSE_STREAM_WAIT || event_means(call, MEANS_EVENT_RECORD);
    holds->count = holds->dropped = 0;
    holds->since_ns = event_span(call).start_ns;
    if (event_means(call, MEANS_POLL))
        return add_polls(holds, call);
    if (purpose != PURPOSE_SYNC && !frees && !blocks &&
        (!enqueues || slice_length(&call.profile->events, call.id) <= SHORTEST_BLOCKED_NS))
        return false;
    struct waiter waiter = waiter_of(holds, call);
    if (purpose == PURPOSE_SYNC) {
        add_sync(&waiter);
    } else if (frees) {
        add_device(&waiter, false);
        holds->own_ns = time_after_holds(&waiter);
    } else if (blocks) {
        add_own_work(&waiter, work);
    } else {
        return add_full_queue(&waiter);
    }
    return true;
}
