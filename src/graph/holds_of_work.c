/* What GPU work waits for: its stream, and the other streams that this one was told to wait for. */
#include "hold_search.h"
#include "trace/stream_calls.h"

enum { MOST_TRACKS = 4, MOST_CALLS_BACK = 64 };

/* Of the stream's work that starts earlier, the last to end. */
static struct event work_before(struct event work, const struct stream *stream)
{
    const struct profile *profile = work.profile;
    struct event before = NO_EVENT;
    for (uint32_t i = 0; i < MIN(stream->tracks.count, (uint32_t)MOST_TRACKS); i++) {
        struct track track = profile_track(profile, stream->tracks.first + i);
        uint32_t next = work.id;
        if (work.id < track.first || work.id >= track.end)
            next = track_seek(&track, event_span(work).start_ns + (work.id >= track.end));
        struct event other = {profile, next - 1};
        if (next > track.first &&
            (!before.profile || event_span(other).end_ns > event_span(before).end_ns))
            before = other;
    }
    return before;
}

/* The legacy default stream waits for the blocking streams of its context, and they wait for it. */
static void add_default_stream(const struct hold_search *search, const struct stream *own,
                               struct span launches)
{
    struct stream_list streams;
    if (own->style != STREAM_LEGACY && own->style != STREAM_BLOCKING)
        return;
    hold_search_streams(search, false, &streams);
    for (size_t i = 0; i < streams.count; i++) {
        const struct stream *other = streams.at[i];
        if (other->context != own->context ||
            other->style != (own->style == STREAM_LEGACY ? STREAM_BLOCKING : STREAM_LEGACY))
            continue;
        struct event tail = hold_search_tail(search, other, launches.end_ns);
        if (tail.profile && event_link(tail).profile && event_launch_ns(tail) >= launches.start_ns)
            hold_search_add(search, tail, NO_EVENT);
    }
}

/* A wait whose stream is not recorded is taken to be for the next work that its thread launches. */
static void add_unrecorded_wait(const struct hold_search *search, const struct stream *own,
                                struct event launch)
{
    const struct profile *profile = search->profile;
    uint32_t first = profile->events.tracks.at[slices_track_of(&profile->events, launch.id)].first;
    for (uint32_t id = launch.id; id-- > first && launch.id - id <= MOST_CALLS_BACK;) {
        struct event call = {profile, id};
        if (profile->sides.at[id].cuda.link != NONE)
            return;
        if (event_class_of(call)->call.purpose != PURPOSE_STREAM_WAIT)
            continue;
        const struct stream_call *recorded = stream_call_of(call);
        if (!recorded || recorded->stream == NONE) {
            search->holds->wait = call;
            hold_search_infer(search, hold_search_latest(search, event_span(call).start_ns, own),
                              call);
            return;
        }
    }
}

/* A profile lacks the edges inside a CUDA graph, so a node follows the one that ended last. */
static void add_graph_branch(struct hold_search search, const struct stream *own,
                             struct event launch)
{
    struct event other = hold_search_latest(&search, search.release_ns, own);
    search.kind = EDGE_GRAPH;
    if (other.profile && event_equals(event_link(other), launch))
        hold_search_infer(&search, other, NO_EVENT);
}

/* Work may begin before the previous one has ended, as in a dependent launch. It then has what
 * follows that end as its own time; or all of its time, if it ends sooner. */
static int64_t add_previous(struct holds *holds, struct event work, struct event before)
{
    struct span span = event_span(work);
    if (!before.profile)
        return span.start_ns;
    int64_t before_ns = event_span(before).end_ns;
    int64_t start_ns = before_ns <= span.end_ns ? MAX(span.start_ns, before_ns) : span.start_ns;
    bool is_graph = event_link(work).profile && event_equals(event_link(work), event_link(before));
    holds->at[holds->count++] = (struct hold){before, NO_EVENT, MIN(before_ns, start_ns),
                                              is_graph ? EDGE_GRAPH : EDGE_STREAM, false};
    return start_ns;
}

void holds_of_work(struct holds *holds, struct event work)
{
    const struct profile *profile = work.profile;
    const struct stream *stream = event_stream(work);
    struct event launch = event_link(work);
    struct event before = work_before(work, stream);
    holds->count = holds->dropped = 0;
    holds->wait = NO_EVENT;
    int64_t start_ns = add_previous(holds, work, before);
    struct hold_search search = {holds,       profile,  stream->process,
                                 stream->gpu, start_ns, EDGE_HANDOVER};
    holds->own_ns = event_span(work).end_ns - start_ns;
    if (!launch.profile)
        return;
    if (event_link(launch).id != work.id && event_means(launch, MEANS_GRAPH_LAUNCH)) {
        add_graph_branch(search, stream, launch);
    } else {
        struct span launches = {SPAN_ALL.start_ns, event_span(launch).start_ns};
        if (before.profile && event_link(before).profile)
            launches.start_ns = event_launch_ns(before);
        if (profile->stream_waits.count)
            hold_search_waits(&search, (uint32_t)(stream - profile->streams.at), launches);
        add_default_stream(&search, stream, launches);
        add_unrecorded_wait(&search, stream, launch);
    }
    struct span call = event_span(launch);
    hold_search_coincidence(&search, work_blocks_its_call(work) ? call.start_ns : call.end_ns,
                            LONGEST_LATENCY_NS);
}
