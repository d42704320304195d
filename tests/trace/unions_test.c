/* A GPU's busy time against a flag for each nanosecond. */
#include "support/inspect.h"

enum { LATEST_NS = 1500 };

static bool belongs(struct event work, uint32_t gpu, enum union_track which)
{
    const struct profile *profile = work.profile;
    const struct stream *stream = event_stream(work);
    if (stream->gpu != gpu)
        return false;
    if (which == UNION_MINOR_STREAMS)
        return stream - profile->streams.at >= profile->gpus.at[gpu].streams.first + MAJOR_STREAMS;
    return which == UNION_ALL || event_kind(work) == EVENT_COPY;
}

static void check_union(const struct subset *subset, uint32_t gpu, enum union_track which,
                        struct random *random)
{
    bool busy[LATEST_NS] = {0};
    for (struct event work = {subset->profile, 0}; event_is_gpu_work(work); work.id++)
        if (belongs(work, gpu, which) && subset_has(subset, work.id))
            for (int64_t ns = event_span(work).start_ns; ns < event_span(work).end_ns; ns++)
                busy[ns] = true;

    struct track track = subset_union(subset, gpu, which);
    for (int query = 0; query < 50; query++) {
        int64_t start_ns = random_between(random, 0, LATEST_NS / 2);
        struct span window = {start_ns, random_between(random, start_ns + 1, LATEST_NS)};
        int64_t busy_ns = 0;
        for (int64_t ns = window.start_ns; ns < window.end_ns; ns++)
            busy_ns += busy[ns];
        require_equal(track_coverage(&track, window).covered_ns, busy_ns);
    }
    for (uint32_t slice = track.first; slice < track.end; slice++) {
        struct event work = {subset->profile, track.slices->item.at[slice]};
        require(belongs(work, gpu, which) && subset_has(subset, work.id));
        require(span_contains(event_span(work), track_span(&track, slice)));
    }
}

static void check_random_unions(struct scope scope)
{
    for (unsigned seed = 0; seed < 8; seed++) {
        struct random random = random_seeded(seed);
        struct fixture fixture;
        struct trace trace;
        struct selection selection;
        fixture_open(&fixture, "run.sqlite");
        fixture_add_random_run(&fixture, seed, false);
        fixture_load(&fixture, &trace);
        select_or_fail(&selection, &trace, scope);
        for (uint32_t gpu = 0; gpu < 2; gpu++)
            for (enum union_track which = UNION_ALL; which < UNION_TRACKS; which++)
                check_union(selection.subsets.at, gpu, which, &random);
        selection_free(&selection);
        trace_free(&trace);
    }
}

TEST(busy_time_in_any_window_is_the_union_of_the_work)
{
    check_random_unions((struct scope){0});
}

TEST(busy_time_under_a_filter_includes_what_dropped_work_had_hidden)
{
    check_random_unions((struct scope){.filter = "em", .min_duration_ns = 3});
}

TEST(streams_of_a_gpu_are_listed_busiest_first)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_kernel(&fixture, .start = 0, .end = 10, .stream = 7);
    add_kernel(&fixture, .start = 0, .end = 20, .stream = 8);
    add_kernel(&fixture, .start = 30, .end = 5 * SECOND_NS, .stream = 8);
    add_kernel(&fixture, .start = 0, .end = 30, .stream = 9);
    const struct profile *profile = inspect_load(&fixture, &trace);

    require_equal(profile->streams.at[0].id, 8);
    require_equal(profile->streams.at[0].busy_ns, 5 * SECOND_NS - 10);
    require_equal(profile->streams.at[1].id, 9);
    require_equal(profile->streams.at[2].id, 7);
    struct track all = profile_union(profile, 0, UNION_ALL);
    require_equal(track_coverage(&all, SPAN_ALL).covered_ns, 5 * SECOND_NS);
    trace_free(&trace);
}
