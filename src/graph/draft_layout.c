/* Decides what a graph has: for each process a window of launches, its threads, and their work. */
#include "stages.h"

enum { SAMPLED_LAUNCHES = 16 };

static bool thread_has_chain(const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    return own->operations || profile->processes.at[own->process].feeder == thread ||
           own->first_helper != NONE;
}

/* From a thread's first range or call to its last. */
static struct span thread_extent(const struct profile *profile, uint32_t thread)
{
    static const enum role roles[] = {ROLE_RANGES, ROLE_CALLS};
    struct span extent = SPAN_NONE;
    for (size_t i = 0; i < LENGTH(roles); i++) {
        struct index_range tracks = profile->threads.at[thread].tracks[roles[i]];
        for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
            struct track track = profile_track(profile, number);
            extent = span_union(extent, track_extent(&track));
        }
    }
    return span_common(extent, profile_shift(profile, profile->facts.captured));
}

struct span graph_extent(const struct trace *trace)
{
    struct span extent = SPAN_NONE;
    vec_each (profile, &trace->profiles) {
        for (uint32_t thread = 0; thread < (*profile)->threads.count; thread++) {
            struct span own =
                thread_has_chain(*profile, thread) ? thread_extent(*profile, thread) : SPAN_NONE;
            extent = span_exists(own) ? span_union(extent, own) : extent;
        }
        vec_each (gpu, &(*profile)->gpus)
            extent = span_union(extent, profile_shift(*profile, gpu->span));
    }
    return extent;
}

/* Returns the span of all windows. A process without steps of its own has that one. */
static struct span set_windows(struct graph_draft *draft)
{
    const struct graph_request *request = &draft->graph->request;
    struct span all = request->steps.count ? SPAN_NONE : request->window;
    vec_each (file, &draft->files)
        for (size_t i = 0; i < file->profile->processes.count; i++)
            vec_push(&file->windows, SPAN_NONE);
    struct index_range steps = graph_thread_steps(request);
    for (uint32_t i = steps.first; i < steps.first + steps.count; i++) {
        const struct thread_step *step = &request->iterations->thread_steps.at[i];
        struct span *window = &draft->files.at[step->profile->file_index].windows.at[step->process];
        *window = span_union(*window, (struct span){step->span.start_ns, step->until_ns});
        all = span_union(all, *window);
    }
    vec_each (file, &draft->files)
        vec_each (window, &file->windows)
            *window = span_exists(*window) ? *window : all;
    return all;
}

static const struct stream *sampled_stream(const struct profile *profile, uint32_t thread,
                                           uint32_t sample)
{
    struct index_range launched = thread_launched(&profile->threads.at[thread]);
    size_t place = launched.first + (size_t)launched.count * sample / SAMPLED_LAUNCHES;
    return event_stream((struct event){profile, profile->launched.at[place]});
}

static bool share_a_stream(const struct profile *profile, uint32_t thread, uint32_t other)
{
    if (!profile->threads.at[thread].operations || !profile->threads.at[other].operations)
        return false;
    const struct stream *stream = sampled_stream(profile, thread, SAMPLED_LAUNCHES / 2);
    for (uint32_t sample = 0; sample < SAMPLED_LAUNCHES; sample++)
        if (sampled_stream(profile, other, sample) == stream)
            return true;
    return false;
}

/* Threads that feed one stream take turns, whatever their names, unless each has its own steps. */
static uint32_t leader_of(const struct graph_request *request, const struct profile *profile,
                          uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    uint32_t feeder = profile->processes.at[own->process].feeder;
    if (own->is_autograd)
        thread = own->main_thread;
    bool is_threaded = request->iterations && request->iterations->is_threaded;
    return feeder != NONE && !is_threaded && share_a_stream(profile, thread, feeder) ? feeder
                                                                                     : thread;
}

static void join_chain(struct graph_draft *draft, struct file_draft *file, uint32_t thread)
{
    struct graph *graph = draft->graph;
    const uint32_t members[] = {leader_of(&graph->request, file->profile, thread), thread};
    uint32_t chain = file->chains.at[members[0]];
    if (chain == NONE) {
        chain = (uint32_t)graph->chains.count;
        vec_push(&graph->chains, (struct host_chain){file->profile, .span = SPAN_NONE});
    }
    for (size_t i = 0; i < LENGTH(members); i++) {
        if (file->chains.at[members[i]] != NONE)
            continue;
        struct host_chain *own = &graph->chains.at[chain];
        struct span extent = thread_extent(file->profile, members[i]);
        file->chains.at[members[i]] = chain;
        vec_push(&own->threads, members[i]);
        own->span = span_exists(extent) ? span_union(own->span, extent) : own->span;
    }
}

/* The chains of one process follow one another, as its threads do. */
static void make_chains(struct graph_draft *draft)
{
    const struct graph_request *request = &draft->graph->request;
    struct index_range steps = graph_thread_steps(request);
    vec_each (file, &draft->files) {
        size_t threads = file->profile->threads.count;
        vec_bits has_steps = bits_new(threads);
        for (uint32_t i = steps.first; i < steps.first + steps.count; i++) {
            const struct thread_step *step = &request->iterations->thread_steps.at[i];
            if (step->profile == file->profile && step->thread != NONE)
                bits_set(has_steps.at, step->thread);
        }
        for (size_t i = 0; i < threads; i++) {
            vec_push(&file->chains, NONE);
            vec_push(&file->latest, NONE);
        }
        for (uint32_t thread = 0; thread < threads; thread++)
            if (thread_has_chain(file->profile, thread) || bits_has(has_steps.at, thread))
                join_chain(draft, file, thread);
        vec_free(&has_steps);
    }
    vec_each (chain, &draft->graph->chains) {
        const struct file_draft *file = &draft->files.at[chain->profile->file_index];
        struct span window = file->windows.at[chain_process(chain)];
        chain->span = span_common(chain->span, window);
    }
    vec_zeroed(&draft->marks, draft->graph->chains.count);
}

static void cover(struct index_range *run, uint32_t first, uint32_t end)
{
    if (first >= end)
        return;
    if (run->count) {
        end = MAX(end, run->first + run->count);
        first = MIN(first, run->first);
    }
    *run = (struct index_range){first, end - first};
}

static void cover_launched(struct track_nodes *runs, const struct file_draft *file, uint32_t thread)
{
    const struct profile *profile = file->profile;
    struct index_range launched = thread_launched(&profile->threads.at[thread]);
    struct span window = file->windows.at[profile->threads.at[thread].process];
    uint32_t end = launched_seek(profile, launched, window.end_ns);
    uint32_t track = 0;
    for (uint32_t i = launched_seek(profile, launched, window.start_ns); i < end; i++) {
        uint32_t work = profile->launched.at[i];
        if (work - profile->events.tracks.at[track].first >= profile->events.tracks.at[track].count)
            track = slices_track_of(&profile->events, work);
        cover(&runs[track].events, work, work + 1);
    }
}

/* Adds the work that is pending as the window begins, and that which has no launch to go by. */
static void cover_running(struct track_nodes *run, const struct track *track, struct span window,
                          bool starts_idle, const struct profile *profile)
{
    struct track part = track_within(track, window);
    if (starts_idle)
        while (part.first < part.end && profile->sides.at[part.first].cuda.link != NONE)
            part.first++;
    else if (run->events.count)
        part.end = MAX(part.end, run->events.first);
    else
        while (part.end < track->end && profile->sides.at[part.end].cuda.link != NONE &&
               event_launch_ns((struct event){profile, part.end}) < window.start_ns)
            part.end++;
    while (part.first < part.end && profile->sides.at[part.end - 1].cuda.link != NONE &&
           event_launch_ns((struct event){profile, part.end - 1}) >= window.end_ns)
        part.end--;
    cover(&run->events, part.first, part.end);
}

static void make_work_nodes(struct graph *graph, const struct file_draft *file)
{
    const struct profile *profile = file->profile;
    __typeof__(graph->runs.at) runs = &graph->runs.at[profile->file_index];
    size_t tracks = 0;
    vec_each (stream, &profile->streams)
        tracks = MAX(tracks, stream->tracks.first + stream->tracks.count);
    vec_zeroed(runs, tracks);
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        cover_launched(runs->at, file, thread);
    vec_each (stream, &profile->streams) {
        for (uint32_t i = stream->tracks.first; i < stream->tracks.first + stream->tracks.count;
             i++) {
            struct track track = profile_track(profile, i);
            struct track_nodes *run = &runs->at[i];
            cover_running(run, &track, file->windows.at[stream->process],
                          graph->request.starts_idle, profile);
            run->first_node = (uint32_t)graph->nodes.count;
            for (uint32_t id = run->events.first; id < run->events.first + run->events.count; id++)
                graph_add_node(graph, (struct graph_node){track_span(&track, id).end_ns,
                                                          .event = id, .owner = profile->file_index,
                                                          .kind = NODE_WORK});
        }
    }
}

void draft_layout(struct graph_draft *draft)
{
    struct graph *graph = draft->graph;
    vec_each (profile, &graph->request.trace->profiles)
        vec_push(&draft->files, (struct file_draft){.profile = *profile});
    struct span all = set_windows(draft);
    make_chains(draft);
    graph_add_node(graph, (struct graph_node){all.start_ns, .event = NONE, .kind = NODE_ORIGIN});
    vec_zeroed(&graph->runs, draft->files.count);
    vec_each (file, &draft->files)
        make_work_nodes(graph, file);
    draft->work_end = (uint32_t)graph->nodes.count;
    vec_resize(&draft->launches, draft->work_end);
    memset(draft->launches.at, 0xFF, draft->work_end * sizeof *draft->launches.at);
}
