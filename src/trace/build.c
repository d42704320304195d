#include "base/parallel.h"
#include "stages.h"
#include "trace/range_tree.h"

void sources_free(vec_sources *sources)
{
    vec_each (source, sources)
        vec_free(&source->rows);
    vec_free(sources);
}

void stream_rows_free(struct stream_rows *rows)
{
    vec_free(&rows->records);
    vec_free(&rows->waits);
}

static void build_gpu(struct profile *profile, uint32_t number)
{
    struct gpu *gpu = &profile->gpus.at[number];
    struct index_range tracks = profile_gpu_tracks(profile, number);
    gpu->span = SPAN_NONE;
    for (uint32_t i = 0; i < tracks.count; i++) {
        struct track track = profile_track(profile, tracks.first + i);
        gpu->span = span_union(gpu->span, track_extent(&track));
        for (uint32_t id = track.first; id < track.end; id++)
            gpu->counts[event_kind((struct event){profile, id})]++;
    }
    gpu->known = span_union(gpu->known, gpu->span);
    unions_build(&profile->overlays[number].unions, profile, number, NULL);
}

/* Each chunk writes its own part of the profile, and reads only what earlier stages built. */
static void build_summary(void *context, size_t chunk)
{
    struct profile *profile = context;
    size_t gpus = profile->gpus.count;
    if (chunk < gpus) {
        build_projection(&profile->overlays[chunk].ranges, profile, (uint32_t)chunk);
    } else if (chunk < 2 * gpus) {
        build_gpu(profile, (uint32_t)(chunk - gpus));
    } else if (chunk == 2 * gpus) {
        struct tally all = tally_all(profile);
        tally_begin(profile, &profile->range_tree.work_before);
        tally_measure(&all, &profile->range_tree.work_before, 0,
                      forest_size(&profile->range_tree.forest));
        tally_finish(&profile->range_tree.work_before);
    } else {
        slice_index_build(&profile->events.index, &profile->events);
    }
}

static void build_summaries(struct build *build)
{
    struct profile *profile = build->profile;
    profile->overlays = memory_zeroed(profile->gpus.count, sizeof *profile->overlays);
    parallel_for(build->threads, 2 * profile->gpus.count + 2, build_summary, profile);
    build_extent(profile);
}

/* Neither reads what the other writes. */
static void build_call_fact(void *context, size_t index)
{
    (index ? build_stream_calls : build_soundness)(context);
}

static void build_call_facts(struct build *build)
{
    parallel_for(build->threads, 2, build_call_fact, build);
}

static void free_orders(struct build *build)
{
    for (size_t thread = 0; build->orders && thread < build->profile->threads.count; thread++)
        for (size_t role = 0; role < ROLES; role++)
            vec_free(&build->orders[thread].events[role]);
    free(build->orders);
    build->orders = NULL;
    vec_free(&build->next_work);
}

bool profile_build(struct profile *profile, vec_sources *sources, struct stream_facts *stream_facts,
                   int threads, struct progress *progress)
{
    static void (*const stages[])(struct build *) = {
        build_links,     build_call_facts, build_helper_threads, build_range_tree, free_orders,
        build_summaries, build_ranks,      build_pileups,        build_replays,    build_cores};
    struct build build = {
        .profile = profile,
        .stream_facts = stream_facts,
        .threads = threads,
        .orders = memory_zeroed(profile->threads.count, sizeof *build.orders),
    };
    progress_begin(progress, STAGE_INDEXING, LENGTH(stages) + 1);
    intern_freeze(&profile->strings);
    build_tracks(&build, sources);
    sources_free(sources);
    for (size_t i = 0; i < LENGTH(stages) && !progress_cancelled(progress); i++) {
        progress_advance(progress, 1);
        stages[i](&build);
    }
    free_orders(&build);
    return !progress_cancelled(progress);
}
