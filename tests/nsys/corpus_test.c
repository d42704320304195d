/* Real exports, against what SQL finds in them. */
#include "support/inspect.h"

static const struct profile *load_corpus(struct trace *trace, const char *name)
{
    load_or_fail(trace, corpus_path(name), 2);
    return trace->profiles.at[0];
}

/* 0 where there is no such table. */
static int64_t count_rows(const char *path, const char *table, const char *condition)
{
    char *exists = memory_format("SELECT count(*) FROM sqlite_master WHERE name = '%s'", table);
    char *count = memory_format("SELECT count(*) FROM %s WHERE %s", table, condition);
    int64_t rows = query_integer(path, exists) ? query_integer(path, count) : 0;
    free(exists);
    free(count);
    return rows;
}

#define IN_DOMAIN(name) \
    "domainId IN (SELECT domainId FROM NVTX_EVENTS WHERE eventType = 75 AND text = '" name "')"

static void check_counts(const struct profile *profile)
{
    static const char *const rows[EVENT_KINDS][2] = {
        [EVENT_KERNEL] = {"CUPTI_ACTIVITY_KIND_KERNEL", "1"},
        [EVENT_COPY] = {"CUPTI_ACTIVITY_KIND_MEMCPY", "1"},
        [EVENT_MEMSET] = {"CUPTI_ACTIVITY_KIND_MEMSET", "1"},
        [EVENT_GRAPH] = {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "1"},
        [EVENT_RANGE] = {"NVTX_EVENTS",
                         "eventType IN (59, 60) AND NOT coalesce(" IN_DOMAIN("GIL Trace") ", 0)"},
        [EVENT_MARK] = {"NVTX_EVENTS", "eventType = 34 AND NOT coalesce(" IN_DOMAIN(
                                           "Python Periodic Sampling") ", 0)"},
        [EVENT_GIL] = {"NVTX_EVENTS", "eventType = 59 AND " IN_DOMAIN("GIL Trace")},
        [EVENT_CPU] = {"SCHED_EVENTS", "isSchedIn"},
        [EVENT_OS] = {"OSRT_API", "1"},
        [EVENT_MPI] = {"MPI_P2P_EVENTS", "1"},
        [EVENT_OVERHEAD] = {"PROFILER_OVERHEAD", "1"},
        [EVENT_CALL] = {"CUPTI_ACTIVITY_KIND_RUNTIME", "eventClass != 67"},
    };
    int64_t loaded[EVENT_KINDS] = {
        [EVENT_OVERHEAD] = -count_rows(profile->path, "CUPTI_ACTIVITY_KIND_OVERHEAD", "1")};
    /* A wait has a row for each of its requests. */
    loaded[EVENT_MPI] =
        -count_rows(profile->path, "MPI_COLLECTIVES_EVENTS", "1") -
        count_rows(
            profile->path, "MPI_START_WAIT_EVENTS",
            "rowid IN (SELECT min(rowid) FROM MPI_START_WAIT_EVENTS GROUP BY start, globalTid)");
    for (uint32_t id = 0; id < inspect_count(profile); id++)
        loaded[event_kind((struct event){profile, id})]++;
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        ck_assert_msg(loaded[kind] == count_rows(profile->path, rows[kind][0], rows[kind][1]),
                      "%s: %lld of %s", profile->path, (long long)loaded[kind], rows[kind][0]);
    for (size_t oddity = 0; oddity < ODDITIES; oddity++)
        require_equal(profile->facts.odd[oddity], 0);
}

CORPUS_TEST(every_real_export_loads_with_all_of_its_rows)
{
    for (const char *const *name = corpus_names; *name; name++) {
        struct trace trace;
        const struct profile *profile = load_corpus(&trace, *name);
        check_counts(profile);
        require_equal(profile->facts.unclosed_ranges > 0, !strcmp(*name, "nvtx-edge-cases"));
        trace_free(&trace);
    }
}

static struct span largest_gap(const struct track *track)
{
    struct span largest = {0};
    for (uint32_t slice = track->first; slice + 1 < track->end; slice++) {
        struct span gap = track_gap_at(track, track_span(track, slice).end_ns);
        if (span_length(gap) > span_length(largest))
            largest = gap;
    }
    return largest;
}

CORPUS_TEST(real_gpus_have_the_span_busy_time_and_largest_gap_that_sql_gives)
{
    static const struct {
        const char *name;
        uint32_t gpu;
        int64_t span_ns;
        int64_t busy_ns;
        int64_t gap_ns;
        int64_t gap_start_ns;
    } cases[] = {
        {"mnist-baseline", 0, 12445844896, 419596496, 2482066991, 11775146916},
        {"nccl-2gpu-before", 0, 299848812, 273817787, 4492845, 60401707567},
        {"nccl-2gpu-before", 1, 298661551, 267275916, 1099069, 60362302826},
        {"h100-2gpu-copy-bound", 0, 969447605, 962890247, 761862, 156064988229},
        {"tensorrt-inference", 0, 14383075887, 13995913857, 168363454, 1763717432},
        {"cupy-steps", 0, 1790613909, 1132064724, 26819873, 795580809},
        {"cloverleaf-no-nvtx", 0, 342407810, 303795463, 2559289, 539216752},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct trace trace;
        const struct profile *profile = load_corpus(&trace, cases[i].name);
        struct track busy = profile_union(profile, cases[i].gpu, UNION_ALL);
        require_equal(span_length(profile->gpus.at[cases[i].gpu].span), cases[i].span_ns);
        require_equal(track_coverage(&busy, SPAN_ALL).covered_ns, cases[i].busy_ns);
        assert_span(largest_gap(&busy), cases[i].gap_start_ns,
                    cases[i].gap_start_ns + cases[i].gap_ns);
        trace_free(&trace);
    }
}

CORPUS_TEST(mnist_merges_its_data_loading_into_one_row)
{
    struct trace trace;
    struct selection all;
    const struct profile *profile = load_corpus(&trace, "mnist-baseline");
    select_or_fail(&all, &trace, (struct scope){0});
    struct tree tree = tree_new(all.subsets.at, TREE_BY_CPU);
    uint32_t node = tree_find(&tree, range_tree_node_for(event_named(profile, "Data loading")));
    require_equal(tree_row(&tree, node).count, 60);
    require_equal(tree_row(&tree, node).cpu_ns, 11300391719);
    node = tree_find(&tree, range_tree_node_for(event_named(profile, "Batch 0")));
    require_equal(tree_row(&tree, node).count, 59);
    ck_assert_str_eq(event_name(tree_row(&tree, node).event), "Batch 6");
    tree_free(&tree);
    selection_free(&all);
    trace_free(&trace);
}

CORPUS_TEST(mnist_kernels_of_the_autograd_thread_land_under_backward_pass)
{
    struct trace trace;
    const struct profile *profile = load_corpus(&trace, "mnist-baseline");
    int64_t kernels = 0;
    for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id++) {
        const struct thread *thread = &profile->threads.at[event_thread(work)];
        if (event_kind(work) != EVENT_KERNEL ||
            thread->tid == profile->processes.at[thread->process].pid)
            continue;
        struct buffer path = {0};
        range_tree_add_path(&path, work, SIZE_MAX);
        assert_contains(buffer_text(&path), "Backward pass");
        buffer_free(&path);
        kernels++;
    }
    require_equal(kernels, 2360);
    trace_free(&trace);
}

CORPUS_TEST(nccl_kernels_are_linked_within_their_own_process)
{
    struct trace trace;
    const struct profile *profile = load_corpus(&trace, "nccl-2gpu-before");
    int64_t linked = 0;
    for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id++) {
        if (event_kind(work) != EVENT_KERNEL || !event_link(work).profile)
            continue;
        require_equal(profile->threads.at[event_thread(work)].process, event_stream(work)->process);
        require_equal(event_correlation(event_link(work)), event_correlation(work));
        linked++;
    }
    require_equal(linked, 3986);
    trace_free(&trace);
}

CORPUS_TEST(real_unclosed_ranges_end_within_the_capture)
{
    const int64_t raw_start_ns = 2124401874881;
    const int64_t duration_ns = 428379144;
    struct trace trace;
    const struct profile *profile = load_corpus(&trace, "nvtx-edge-cases");
    require_equal(profile->facts.unclosed_ranges,
                  count_rows(profile->path, "NVTX_EVENTS", "end > 2124401874881"));
    assert_span(event_span(event_named(profile, "never ended")), 187196820, duration_ns);
    assert_span(event_span(event_named(profile, "never popped outer")),
                2124589074115 - raw_start_ns, 2124589644471 - raw_start_ns);
    require_equal(trace.extent.end_ns, duration_ns);
    trace_free(&trace);
}

CORPUS_TEST(real_gpus_are_named_in_every_schema)
{
    static const char *const cases[][2] = {
        {"a100-schema-2020", "A100-PCIE-40GB"},
        {"windows-streams-2022", "GeForce GTX 1060 with Max-Q Design"},
        {"cloverleaf-no-nvtx", "A100-SXM4-80GB"},
        {"nccl-2gpu-before", "2 GPUs"},
        {"nvtx-only-2022", "no GPU work"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct trace trace;
        load_corpus(&trace, cases[i][0]);
        assert_adds(cases[i][1], trace_add_hardware, &trace);
        trace_free(&trace);
    }
}
