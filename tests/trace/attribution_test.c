/* Who owns which GPU work in random runs, against the rule as SQL states it. */
#include "support/inspect.h"

enum { SEEDS = 12 };

/* A row for each range: its name, and the time, kernels and operations that it owns. */
static const char owned_work[] =
    "WITH work AS ("
    "  SELECT end - start AS length, 1 AS kernel, correlationId, globalPid"
    "  FROM CUPTI_ACTIVITY_KIND_KERNEL UNION ALL"
    "  SELECT end - start, 0, correlationId, globalPid FROM CUPTI_ACTIVITY_KIND_MEMCPY),"
    " launched AS MATERIALIZED ("
    "  SELECT length, kernel, start, end, globalTid FROM work JOIN CUPTI_ACTIVITY_KIND_RUNTIME call"
    "  ON call.correlationId = work.correlationId AND globalTid >> 24 = globalPid >> 24)"
    " SELECT text, sum(length), sum(kernel), count(kernel) FROM NVTX_EVENTS n LEFT JOIN launched l"
    " ON l.globalTid = n.globalTid AND n.start <= l.start AND l.end <= n.end"
    " WHERE n.end IS NOT NULL GROUP BY text";

static void check_against_sql(const struct profile *profile)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *row = NULL;
    int64_t ranges = 0;
    sqlite3_open(profile->path, &database);
    sqlite3_prepare_v2(database, owned_work, -1, &row, NULL);
    for (; sqlite3_step(row) == SQLITE_ROW; ranges++) {
        struct work work = work_of_range(profile, (const char *)sqlite3_column_text(row, 0));
        require_equal(work.gpu_ns, sqlite3_column_int64(row, 1));
        require_equal(work.kernels, sqlite3_column_int64(row, 2));
        require_equal(work.operations, sqlite3_column_int64(row, 3));
    }
    require_equal(ranges, profile->facts.rows[EVENT_RANGE]);
    sqlite3_finalize(row);
    sqlite3_close(database);
}

static void check_random_runs(bool cross, void (*check)(const struct profile *profile))
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        struct trace trace;
        fixture_open(&fixture, "run.sqlite");
        fixture_add_random_run(&fixture, seed, cross);
        check(inspect_load(&fixture, &trace));
        trace_free(&trace);
    }
}

TEST(nested_range_owns_the_work_of_each_call_that_it_contains)
{
    check_random_runs(false, check_against_sql);
}

TEST(crossing_range_owns_the_work_of_each_call_that_it_contains)
{
    check_random_runs(true, check_against_sql);
}

static bool owns(struct event range, struct event work)
{
    return event_kind(range) == EVENT_RANGE && event_thread(range) == event_thread(work) &&
           span_contains(event_span(range), event_span(event_link(work)));
}

static void check_paths(const struct profile *profile)
{
    vec_u32 path = {0};
    for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id++) {
        size_t owners = 0;
        for (uint32_t id = 0; id < inspect_count(profile); id++)
            owners += owns((struct event){profile, id}, work);
        require_equal(range_tree_path(work, &path), 0);
        require_equal(path.count, owners);
        struct span outer = SPAN_ALL;
        vec_each (id, &path) {
            struct event range = {profile, *id};
            require(owns(range, work) && span_contains(outer, event_span(range)));
            outer = event_span(range);
        }
        struct event innermost =
            range_tree_range_around(profile, event_thread(work), event_span(event_link(work)));
        require_equal(innermost.id, path.count ? *vec_last(&path) : NONE);
    }
    vec_free(&path);
}

TEST(path_lists_every_nested_owner_outermost_first)
{
    check_random_runs(false, check_paths);
}

static void check_nodes(const struct profile *profile)
{
    uint32_t events = profile->facts.role_end[ROLE_MARKS];
    for (uint32_t id = 0; id < events; id++)
        require_equal(
            range_tree_event(profile, range_tree_node_for((struct event){profile, id})).id, id);
    require_equal(forest_size(&profile->range_tree.forest),
                  events + profile->range_tree.headings.count);
}

TEST(each_range_mark_and_piece_of_work_is_one_node)
{
    check_random_runs(true, check_nodes);
}

static void check_tally(const struct tally *tally, uint32_t from, uint32_t to)
{
    struct work naive = {0};
    uint32_t first = NONE;
    for (uint32_t node = from; node < MAX(to, range_tree_reach(tally->profile, from)); node++) {
        struct event event = range_tree_event(tally->profile, node);
        if (!event.profile || !event_is_gpu_work(event) || !bits_has(tally->kept, node))
            continue;
        if (node < range_tree_reach(tally->profile, from))
            first = MIN(first, node);
        if (node < to)
            work_add(&naive, (struct work){(uint64_t)span_overlap(event_span(event), tally->window),
                                           event_kind(event) == EVENT_KERNEL, 1});
    }
    struct work fast = tally_between(tally, from, to);
    require_equal(fast.gpu_ns, naive.gpu_ns);
    require_equal(fast.kernels, naive.kernels);
    require_equal(fast.operations, naive.operations);
    require_equal(tally_first(tally, from), first);
}

static void check_filtered_tallies(const struct profile *profile)
{
    uint32_t nodes = forest_size(&profile->range_tree.forest);
    struct random random = random_seeded(nodes);
    vec_work before = {0};
    vec_bits kept = bits_new(nodes);
    for (uint32_t node = 0; node < nodes; node++)
        if (random_between(&random, 0, 2))
            bits_set(kept.at, node);
    struct tally tally = {profile, kept.at, &before, {100, 500}};
    tally_begin(tally.profile, &before);
    tally_measure(&tally, &before, 0, forest_size(&tally.profile->range_tree.forest));
    tally_finish(&before);
    for (int query = 0; query < 80; query++) {
        uint32_t from = (uint32_t)random_between(&random, 0, nodes - 1);
        check_tally(&tally, from, (uint32_t)random_between(&random, from, nodes));
    }
    vec_free(&kept);
    vec_free(&before);
}

TEST(tally_counts_only_kept_nodes_and_clips_them_to_its_window)
{
    check_random_runs(true, check_filtered_tallies);
}

static void check_projection(const struct profile *profile, uint32_t gpu, uint32_t slice)
{
    const struct slices *ranges = &profile->overlays[gpu].ranges;
    struct span naive = SPAN_NONE;
    for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id++)
        if (event_stream(work)->gpu == gpu &&
            owns((struct event){profile, ranges->item.at[slice]}, work))
            naive = span_union(naive, event_span(work));
    assert_span(slice_span(ranges, slice), naive.start_ns, naive.end_ns);
}

static void check_projections(const struct profile *profile)
{
    for (uint32_t gpu = 0; gpu < 2; gpu++) {
        require(profile->overlays[gpu].ranges.item.count > 0);
        for (uint32_t slice = 0; slice < profile->overlays[gpu].ranges.item.count; slice++)
            check_projection(profile, gpu, slice);
    }
}

TEST(nested_range_is_projected_from_its_first_gpu_start_to_its_last_gpu_end)
{
    check_random_runs(false, check_projections);
}

TEST(crossing_range_is_projected_from_its_first_gpu_start_to_its_last_gpu_end)
{
    check_random_runs(true, check_projections);
}
