#include "analysis/launches.h"

#include "base/sort.h"
#include "trace/merge.h"

/* Up to this many tracks, it is quicker to search each than to sort their work. */
enum { FEW_TRACKS = 8 };

void queues_init(struct queues *queues, const struct profile *profile)
{
    *queues = (struct queues){0};
    vec_each (stream, &profile->streams) {
        if (stream->tracks.count <= FEW_TRACKS)
            continue;
        struct index_range work = profile_events_of(profile, stream->tracks);
        vec_resize(&queues->starts_ns, profile->facts.role_end[ROLE_WORK]);
        vec_resize(&queues->ends_ns, profile->facts.role_end[ROLE_WORK]);
        for (uint32_t id = work.first; id < work.first + work.count; id++) {
            struct span span = event_span((struct event){profile, id});
            queues->starts_ns.at[id] = span.start_ns;
            /* Work of no length is still ahead at its start. */
            queues->ends_ns.at[id] = MAX(span.end_ns, span.start_ns + 1);
        }
        sort_numbers(queues->starts_ns.at + work.first, work.count);
        sort_numbers(queues->ends_ns.at + work.first, work.count);
    }
}

void queues_free(struct queues *queues)
{
    vec_free(&queues->starts_ns);
    vec_free(&queues->ends_ns);
}

struct launch launch_of(const struct queues *queues, struct event first,
                        const struct stream *stream)
{
    struct span call = event_span(event_link(first));
    struct span waiting = {call.end_ns, event_span(first).start_ns};
    struct launch launch = {.call_ns = span_length(call), .delay_ns = span_length(waiting)};
    if (!launch.delay_ns)
        return launch;
    if (stream->tracks.count > FEW_TRACKS) {
        struct index_range work = profile_events_of(first.profile, stream->tracks);
        uint32_t end = work.first + work.count;
        launch.depth = times_seek(queues->starts_ns.at, work.first, end, waiting.end_ns) -
                       times_seek(queues->ends_ns.at, work.first, end, waiting.start_ns + 1);
        return launch;
    }
    for (uint32_t i = 0; i < stream->tracks.count; i++) {
        struct track track = profile_track(first.profile, stream->tracks.first + i);
        struct track ahead = track_within(&track, waiting);
        launch.depth += ahead.end - ahead.first;
    }
    return launch;
}

static uint32_t call_at(const struct profile *profile, uint32_t position)
{
    return profile->sides.at[profile->launched.at[position]].cuda.link;
}

struct index_range launches_next_shared(const struct profile *profile, uint32_t from)
{
    uint32_t count = (uint32_t)profile->launched.count;
    for (uint32_t first = from; first + 1 < count; first++) {
        uint32_t call = call_at(profile, first);
        uint32_t end = first + 1;
        while (call != NONE && end < count && call_at(profile, end) == call)
            end++;
        if (end - first > 1)
            return (struct index_range){first, end - first};
    }
    return (struct index_range){count, 0};
}

void launches_add_runs(vec_tiny_runs *runs, const struct subset *subset,
                       const struct stream *stream)
{
    enum { SHORTEST_RUN = 10 };
    const int64_t longest_pause_ns = MILLISECOND_NS;
    struct tiny_run run = {0};
    struct merge merge = {0};
    merge_add_tracks(&merge, subset->profile, stream->tracks, subset->window, NULL);
    for (uint32_t id = 0, track = 0, more = true; more;) {
        more = merge_next(&merge, &id, &track);
        struct event work = {subset->profile, id};
        bool is_tiny = more && kernel_is_tiny(work) && subset_has(subset, id);
        struct span span = is_tiny ? span_common(event_span(work), subset->window) : SPAN_NONE;
        if (!is_tiny || span.start_ns - run.span.end_ns > longest_pause_ns) {
            if (run.kernels >= SHORTEST_RUN)
                vec_push(runs, run);
            run.kernels = 0;
        }
        if (!is_tiny)
            continue;
        if (!run.kernels++)
            run = (struct tiny_run){work, {span.start_ns, span.start_ns}, 1, 0};
        run.busy_ns += span_length((struct span){MAX(span.start_ns, run.span.end_ns), span.end_ns});
        run.span = span_union(run.span, span);
    }
    merge_free(&merge);
}
