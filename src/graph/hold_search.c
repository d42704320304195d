#include "hold_search.h"

#include "base/sort.h"
#include "trace/stream_calls.h"

/* These bound the cost of one question, however many streams, tracks and waits a profile has. */
enum { MOST_GPUS = 16, MOST_STREAMS_SEEN = 128, MOST_TRACKS = 4, MOST_WAITS = 16 };

static void list_streams(const struct hold_search *search, uint32_t gpu, struct stream_list *list)
{
    struct index_range streams = search->profile->gpus.at[gpu].streams;
    for (uint32_t i = 0; i < MIN(streams.count, (uint32_t)MOST_STREAMS_SEEN); i++) {
        const struct stream *stream = &search->profile->streams.at[streams.first + i];
        if (stream->process == search->process && list->count < LENGTH(list->at))
            list->at[list->count++] = stream;
    }
}

void hold_search_streams(const struct hold_search *search, bool on_all_gpus,
                         struct stream_list *list)
{
    size_t gpus = on_all_gpus ? MIN(search->profile->gpus.count, (size_t)MOST_GPUS) : 0;
    list->count = 0;
    if (search->gpu != NONE)
        list_streams(search, search->gpu, list);
    for (uint32_t gpu = 0; gpu < gpus; gpu++)
        if (gpu != search->gpu)
            list_streams(search, gpu, list);
}

static void put(struct holds *holds, struct hold hold)
{
    struct hold *earliest = holds->at;
    for (struct hold *other = holds->at; other < holds->at + holds->count; other++) {
        if (other->work.id == hold.work.id)
            return;
        earliest = other->time_ns < earliest->time_ns ? other : earliest;
    }
    if (holds->count < LENGTH(holds->at))
        holds->at[holds->count++] = hold;
    else if (hold.time_ns > earliest->time_ns)
        *earliest = hold;
}

/* For an inference. Only a call's return is on another clock than the work. */
static bool ends_in_time(const struct hold_search *search, struct event work)
{
    return event_span(work).end_ns <=
           search->release_ns + (search->kind == EDGE_RETURN ? CLOCK_SLACK_NS : 0);
}

static struct hold hold_of(const struct hold_search *search, struct event work, struct event call)
{
    return (struct hold){work, call, MIN(event_span(work).end_ns, search->release_ns), search->kind,
                         false};
}

void hold_search_add(const struct hold_search *search, struct event work, struct event call)
{
    if (work.profile && event_span(work).end_ns <= search->release_ns + CLOCK_SLACK_NS)
        put(search->holds, hold_of(search, work, call));
    else if (work.profile)
        search->holds->dropped++;
}

void hold_search_infer(const struct hold_search *search, struct event work, struct event call)
{
    if (!work.profile || !ends_in_time(search, work))
        return;
    struct hold hold = hold_of(search, work, call);
    hold.is_inferred = true;
    put(search->holds, hold);
}

/* Work without a launch is taken to have been launched long before it ran. */
static bool is_launched_before(const struct profile *profile, uint32_t work, int64_t launched_ns)
{
    return profile->sides.at[work].cuda.link == NONE ||
           event_launch_ns((struct event){profile, work}) < launched_ns;
}

/* The last of a track's work before `end` that was launched in time. It is mostly near `end`. */
static uint32_t last_launched(const struct profile *profile, uint32_t first, uint32_t end,
                              int64_t launched_ns)
{
    uint32_t from = end;
    for (uint32_t stride = 1; from > first && !is_launched_before(profile, from - 1, launched_ns);
         stride *= 2) {
        end = from - 1;
        from -= MIN(stride, from - first);
    }
    bisect(from, end, is_launched_before(profile, from, launched_ns));
    return from > first ? from - 1 : NONE;
}

static struct event later_of(struct event a, struct event b)
{
    return !a.profile || (b.profile && event_span(b).end_ns > event_span(a).end_ns) ? b : a;
}

static struct event tail_of(const struct hold_search *search, const struct stream *stream,
                            int64_t launched_ns, bool must_have_ended)
{
    const struct profile *profile = search->profile;
    struct event tail = NO_EVENT;
    for (uint32_t i = 0; i < MIN(stream->tracks.count, (uint32_t)MOST_TRACKS); i++) {
        struct track track = profile_track(profile, stream->tracks.first + i);
        uint32_t end = track_seek(&track, search->release_ns);
        while (end < track.end && ends_in_time(search, (struct event){profile, end}))
            end++;
        bool has_launch = end < track.end && profile->sides.at[end].cuda.link != NONE;
        if (!must_have_ended && has_launch)
            end++;
        else if (end > track.first && !ends_in_time(search, (struct event){profile, end - 1}))
            end -= must_have_ended || profile->sides.at[end - 1].cuda.link == NONE;
        tail = later_of(tail,
                        event_in(profile, last_launched(profile, track.first, end, launched_ns)));
    }
    return tail;
}

struct event hold_search_tail(const struct hold_search *search, const struct stream *stream,
                              int64_t launched_ns)
{
    return tail_of(search, stream, launched_ns, false);
}

struct event hold_search_latest(const struct hold_search *search, int64_t launched_ns,
                                const struct stream *except)
{
    struct stream_list streams;
    struct event latest = NO_EVENT;
    hold_search_streams(search, true, &streams);
    for (size_t i = 0; i < streams.count; i++)
        if (streams.at[i] != except)
            latest = later_of(latest, tail_of(search, streams.at[i], launched_ns, true));
    return latest;
}

/* The waits that are still to be followed. A stream that waits for another inherits that one's. */
struct wait_list {
    const struct stream_call *at[MOST_WAITS];
    size_t count;
};

static const struct stream_call *wait_at(const struct profile *profile, size_t place)
{
    return &profile->stream_calls.at[profile->stream_waits.at[place]];
}

static int64_t start_of(const struct profile *profile, uint32_t call)
{
    return profile->events.start_ns.at[call] + profile->offset_ns;
}

static void list_waits(struct wait_list *list, const struct profile *profile, uint32_t stream,
                       struct span told)
{
    size_t place = 0;
    bisect(place, profile->stream_waits.count,
           wait_at(profile, place)->stream < stream ||
               (wait_at(profile, place)->stream == stream &&
                start_of(profile, wait_at(profile, place)->call) < told.end_ns));
    while (place-- && list->count < MOST_WAITS && wait_at(profile, place)->stream == stream &&
           start_of(profile, wait_at(profile, place)->call) >= told.start_ns)
        list->at[list->count++] = wait_at(profile, place);
}

static const struct stream *stream_at(const struct profile *profile, uint32_t stream)
{
    return stream < profile->streams.count ? &profile->streams.at[stream] : NULL;
}

static void add_stream(const struct hold_search *search, struct wait_list *list, uint32_t number,
                       int64_t time_ns, struct event call)
{
    const struct stream *stream = stream_at(search->profile, number);
    struct event tail = stream ? hold_search_tail(search, stream, time_ns) : NO_EVENT;
    hold_search_add(search, tail, call);
    list_waits(list, search->profile, number,
               (struct span){tail.profile ? event_launch_ns(tail) : SPAN_ALL.start_ns, time_ns});
}

static void follow_waits(const struct hold_search *search, struct wait_list *list)
{
    const struct profile *profile = search->profile;
    for (size_t i = 0; i < list->count; i++) {
        struct event call = {profile, list->at[i]->call};
        const struct stream_call *record = stream_call_of(event_in(profile, list->at[i]->record));
        if (record && record->stream != NONE)
            add_stream(search, list, record->stream, start_of(profile, record->call), call);
        else
            hold_search_infer(search,
                              hold_search_latest(search, start_of(profile, call.id),
                                                 stream_at(profile, list->at[i]->stream)),
                              call);
    }
}

void hold_search_waits(const struct hold_search *search, uint32_t stream, struct span told)
{
    struct wait_list list = {.count = 0};
    list_waits(&list, search->profile, stream, told);
    if (list.count)
        search->holds->wait = (struct event){search->profile, list.at[0]->call};
    follow_waits(search, &list);
}

void hold_search_stream(const struct hold_search *search, uint32_t stream, struct event call)
{
    struct wait_list list = {.count = 0};
    add_stream(search, &list, stream, event_span(call).start_ns, call);
    follow_waits(search, &list);
}

void hold_search_coincidence(const struct hold_search *search, int64_t ready_ns, int64_t near_ns)
{
    struct hold last = holds_last(search->holds);
    if (last.work.profile)
        ready_ns = MAX(ready_ns, last.time_ns);
    if (search->release_ns - ready_ns <= near_ns)
        return;
    struct event work = hold_search_latest(search, search->release_ns, NULL);
    if (work.profile && search->release_ns - event_span(work).end_ns <= near_ns)
        hold_search_infer(search, work, NO_EVENT);
}

struct hold holds_last(const struct holds *holds)
{
    struct hold last = {.work = NO_EVENT};
    for (const struct hold *hold = holds->at; hold < holds->at + holds->count; hold++)
        if (!last.work.profile || hold->time_ns > last.time_ns)
            last = *hold;
    return last;
}

struct event work_ended_last(const struct profile *profile, uint32_t process, int64_t time_ns)
{
    struct hold_search search = {
        NULL, profile, process, profile->processes.at[process].rank_gpu, time_ns, EDGE_ORDER};
    return hold_search_latest(&search, time_ns, NULL);
}
