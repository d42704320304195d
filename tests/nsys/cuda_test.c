/* Launches, streams and GPUs. */
#include "support/inspect.h"

static uint32_t gpu_of(const struct profile *profile, const char *kernel)
{
    return event_stream(event_named(profile, kernel))->gpu;
}

TEST(backtrace_row_around_a_call_is_dropped)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_call(&fixture, .name = "cudaLaunchKernel", .start = 10, .end = 30, .correlation = 1);
    add_call(&fixture, .name = "cudaFree", .start = 40, .end = 50, .correlation = 2);
    fixture_sql(&fixture, "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET eventClass = 67");
    add_call(&fixture, .name = "cudaLaunchKernel_v7000", .start = 12, .end = 28, .correlation = 1);
    add_kernel(&fixture, .name = "gemm", .start = 60, .end = 70, .correlation = 1);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(inspect_count(profile), 3);
    assert_span(event_span(event_link(event_named(profile, "gemm"))), 12, 28);
    assert_span(event_span(event_named(profile, "cudaFree")), 40, 50);
    trace_free(&trace);
}

TEST(correlation_id_links_only_within_its_process)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 10, .name = "a", .start = 50, .end = 60, .correlation = 5, .pid = 100);
    add_launch(&fixture, 20, .name = "b", .start = 50, .end = 60, .correlation = 5, .pid = 200);
    add_kernel(&fixture, .name = "c", .start = 50, .end = 60, .correlation = 5, .pid = 300);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_span(event_span(event_link(event_named(profile, "a"))), 10, 11);
    assert_span(event_span(event_link(event_named(profile, "b"))), 20, 21);
    ck_assert_ptr_null(event_link(event_named(profile, "c")).profile);
    require_equal(profile->streams.count, 3);
    trace_free(&trace);
}

TEST(rows_without_a_correlation_id_are_not_linked_to_each_other)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_call(&fixture, .name = "cudaMalloc", .start = 1, .end = 2);
    add_copy(&fixture, .start = 5, .end = 9, .type = 11);
    const struct profile *profile = inspect_load(&fixture, &trace);
    ck_assert_ptr_null(event_link(event_named(profile, "memcpy Unified Host-to-Device")).profile);
    ck_assert_ptr_null(event_link(event_named(profile, "cudaMalloc")).profile);
    trace_free(&trace);
}

/* The first node to run is on the less busy stream. */
static const struct profile *load_graph_launch(struct trace *trace)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "replay", .start = 0, .end = 30);
    add_call(&fixture, .name = "cudaGraphLaunch", .start = 10, .end = 20, .correlation = 9);
    add_kernel(&fixture, .name = "third", .start = 70, .end = 90, .correlation = 9);
    add_kernel(&fixture, .name = "first", .start = 40, .end = 45, .correlation = 9, .stream = 8);
    add_memset(&fixture, .start = 50, .end = 60, .correlation = 9);
    return inspect_load(&fixture, trace);
}

TEST(all_nodes_of_a_graph_belong_to_its_one_launch)
{
    struct trace trace;
    require_equal(work_of_range(load_graph_launch(&trace), "replay").gpu_ns, 35);
    assert_adds("thread 100\n  replay\n    first\n    memset\n    third\n", inspect_add_range_tree,
                &trace);
    trace_free(&trace);
}

TEST(graph_launch_leads_to_the_node_that_ran_first)
{
    struct trace trace;
    struct event launch = event_named(load_graph_launch(&trace), "cudaGraphLaunch");
    ck_assert_str_eq(event_name(event_link(launch)), "first");
    trace_free(&trace);
}

TEST(graph_that_was_traced_whole_is_gpu_work)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "replay", .start = 0, .end = 30);
    add_call(&fixture, .name = "cudaGraphLaunch", .start = 10, .end = 20, .correlation = 9);
    add_graph(&fixture, .start = 40, .end = 90, .correlation = 9);
    const struct profile *profile = inspect_load(&fixture, &trace);
    struct track busy = profile_union(profile, 0, UNION_ALL);
    require_equal(track_coverage(&busy, SPAN_ALL).covered_ns, 50);
    require_equal(work_of_range(profile, "replay").gpu_ns, 50);
    require_equal(work_of_range(profile, "replay").kernels, 0);
    assert_path(event_named(profile, "CUDA graph 1"), "replay");
    trace_free(&trace);
}

TEST(rows_out_of_order_are_sorted_and_overlapping_kernels_get_a_second_track)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_kernel(&fixture, .name = "last", .start = 40, .end = 50);
    add_kernel(&fixture, .name = "overlapping", .start = 15, .end = 30);
    add_kernel(&fixture, .name = "first", .start = 10, .end = 20);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(profile->streams.count, 1);
    require_equal(profile->streams.at[0].tracks.count, 2);
    require_equal(event_named(profile, "first").id, 0);
    require_equal(event_named(profile, "last").id, 1);
    assert_span(event_span(event_named(profile, "overlapping")), 15, 30);
    trace_free(&trace);
}

TEST(cuda_ordinal_is_mapped_to_the_gpu_of_the_machine)
{
    static const char *const ways[] = {
        "INSERT INTO TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid) VALUES (3, 0, 100), (0, 3, 100)",
        "UPDATE TARGET_INFO_GPU SET cuDevice = 3 - id",
    };
    for (size_t i = 0; i < LENGTH(ways); i++) {
        struct fixture fixture;
        struct trace trace;
        fixture_open(&fixture, "run.sqlite");
        fixture_sql(&fixture,
                    "INSERT INTO TARGET_INFO_GPU (id, name) VALUES (0, 'idle'), (3, 'used'); %s",
                    ways[i]);
        add_kernel(&fixture, .start = 1, .end = 2, .device = 0);
        const struct profile *profile = inspect_load(&fixture, &trace);
        require_equal(profile->gpus.count, 1);
        require_equal(profile->gpus.at[0].number, 0);
        ck_assert_str_eq(profile_gpu_model(profile, 0), "used");
        trace_free(&trace);
    }
}

TEST(ranks_that_each_call_their_gpu_0_are_on_different_gpus)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    fixture_sql(&fixture, "INSERT INTO TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid)"
                          " VALUES (5, 0, 100), (2, 0, 200)");
    add_kernel(&fixture, .name = "a", .start = 1, .end = 2, .pid = 100);
    add_kernel(&fixture, .name = "b", .start = 1, .end = 2, .pid = 200);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(profile->gpus.at[gpu_of(profile, "a")].number, 5);
    require_equal(profile->gpus.at[gpu_of(profile, "b")].number, 2);
    assert_adds("2 GPUs", trace_add_hardware, &trace);
    trace_free(&trace);
}

TEST(windows_ids_and_adapters_without_cuda_are_understood)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "step", .start = 0, .end = 20, .tid = 4242);
    add_launch(&fixture, 10, .name = "gemm", .start = 30, .end = 40, .tid = 4242);
    fixture_sql(&fixture,
                "UPDATE NVTX_EVENTS SET globalTid = globalTid + (255 << 48);"
                "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET globalTid = globalTid + (255 << 48);"
                "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET globalPid = globalPid + (255 << 48);"
                "INSERT INTO PROCESSES VALUES ((256 << 48) + (100 << 24), 100, 'app.exe');"
                "INSERT INTO TARGET_INFO_GPU (id, name, busLocation, cuDevice) VALUES"
                " (0, 'Intel', '', 0), (1, 'GeForce', '0000:01:00.0', 0), (2, 'Basic', NULL, 0)");
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_adds("thread 4242\n  step\n    gemm\n", inspect_add_range_tree, &trace);
    require_equal(profile->processes.at[0].pid, 100);
    ck_assert_str_eq(profile_string(profile, profile->processes.at[0].name), "app.exe");
    ck_assert_str_eq(profile_gpu_model(profile, 0), "GeForce");
    trace_free(&trace);
}

TEST(work_that_names_no_process_belongs_to_the_only_one_that_called_cuda)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 10, .name = "gemm", .start = 30, .end = 40);
    fixture_sql(&fixture, "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET globalPid = NULL");
    require_equal(inspect_load(&fixture, &trace)->facts.without_launch, 0);
    trace_free(&trace);
}
