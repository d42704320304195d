#include "trace/range_tree.h"

#include "support/inspect.h"

enum { WORKER = FIXTURE_PID + 1, START_END = 60 };

TEST(kernel_belongs_to_the_range_open_at_its_launch)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "launching", .start = 0, .end = 100);
    add_range(&fixture, .name = "overlapping", .start = 200, .end = 400);
    add_launch(&fixture, 50, .name = "gemm", .start = 250, .end = 300);
    assert_path(event_named(inspect_load(&fixture, &trace), "gemm"), "launching");
    trace_free(&trace);
}

TEST(range_must_contain_the_whole_call_and_may_share_its_ends)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "exact", .start = 10, .end = 20);
    add_range(&fixture, .name = "ends early", .start = 10, .end = 19);
    add_range(&fixture, .name = "starts late", .start = 11, .end = 20);
    add_call(&fixture, .start = 10, .end = 20, .correlation = 1);
    add_kernel(&fixture, .name = "gemm", .start = 30, .end = 40, .correlation = 1);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(work_of_range(profile, "exact").kernels, 1);
    require_equal(work_of_range(profile, "ends early").kernels, 0);
    require_equal(work_of_range(profile, "starts late").kernels, 0);
    trace_free(&trace);
}

TEST(work_outside_ranges_and_work_without_a_launch_have_headings)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 1, .name = "early", .start = 5, .end = 6);
    add_range(&fixture, .name = "step", .start = 10, .end = 20);
    add_mark(&fixture, .name = "here", .start = 12);
    add_launch(&fixture, 15, .name = "gemm", .start = 30, .end = 40);
    add_kernel(&fixture, .name = "orphan", .start = 12, .end = 14, .correlation = 5);
    add_copy(&fixture, .start = 50, .end = 60);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_adds("thread 100\n"
                "  step\n"
                "    here\n"
                "    gemm\n"
                "  (outside any range)\n"
                "    early\n"
                "(no launch recorded)\n"
                "  orphan\n"
                "  memcpy Host-to-Device\n",
                inspect_add_range_tree, &trace);
    require_equal(profile->facts.without_launch, 2);
    require_equal(event_thread(event_named(profile, "orphan")), NONE);
    trace_free(&trace);
}

TEST(ranges_nest_500_deep)
{
    struct fixture fixture;
    struct trace trace;
    vec_u32 path = {0};
    fixture_open(&fixture, "run.sqlite");
    for (int depth = 500; depth-- > 0;)
        add_range(&fixture, .name = number_count(depth).text, .start = depth, .end = 2000 - depth);
    add_launch(&fixture, 1000, .name = "gemm", .start = 3000, .end = 3010);
    const struct profile *profile = inspect_load(&fixture, &trace);
    range_tree_path(event_named(profile, "gemm"), &path);
    require_equal(path.count, 500);
    require_equal(profile->threads.at[0].tracks[ROLE_RANGES].count, 500);
    require_equal(work_of_range(profile, "0").gpu_ns, 10);
    assert_adds("… › 498 › 499", range_tree_add_path, event_named(profile, "gemm"), 2);
    vec_free(&path);
    trace_free(&trace);
}

TEST(ranges_of_no_length_or_of_equal_ends_are_all_kept)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "outer", .start = 0, .end = 10);
    add_range(&fixture, .name = "twin", .start = 0, .end = 10);
    add_range(&fixture, .name = "empty", .start = 5, .end = 5);
    add_range(&fixture, .name = "empty too", .start = 5, .end = 5);
    fixture_load(&fixture, &trace);
    assert_adds("thread 100\n  outer\n    twin\n      empty\n      empty too\n",
                inspect_add_range_tree, &trace);
    trace_free(&trace);
}

TEST(call_that_launched_nothing_is_found_at_the_range_around_it)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "step", .start = 0, .end = 100);
    add_range(&fixture, .name = "wait", .start = 10, .end = 50);
    add_call(&fixture, .name = "cudaDeviceSynchronize", .start = 20, .end = 40);
    add_call(&fixture, .name = "cudaFree", .start = 200, .end = 210);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_path(event_named(profile, "cudaDeviceSynchronize"), "step › wait");
    require_equal(range_tree_node_for(event_named(profile, "cudaFree")), NONE);
    trace_free(&trace);
}

TEST(crossed_range_is_projected_over_the_work_that_it_shares)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "earlier", .start = 0, .end = 100, .type = START_END);
    add_range(&fixture, .name = "later", .start = 50, .end = 150, .type = START_END);
    add_launch(&fixture, 10, .start = 200, .end = 210);
    add_launch(&fixture, 60, .start = 220, .end = 230);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(work_of_range(profile, "earlier").kernels, 2);
    struct track outermost = profile_projection(profile, 0, 0);
    assert_span(track_span(&outermost, outermost.first), 200, 230);
    trace_free(&trace);
}

/* The main thread waits in a range while another thread launches a kernel. */
static void open_with_worker(struct fixture *fixture, const char *waiting_in)
{
    fixture_open(fixture, "run.sqlite");
    add_range(fixture, .name = "step", .start = 0, .end = 100);
    add_range(fixture, .name = waiting_in, .start = 10, .end = 90);
    add_launch(fixture, 50, .name = "grad", .start = 200, .end = 230, .tid = WORKER);
}

TEST(thread_named_as_autograd_works_in_the_ranges_of_the_main_thread)
{
    struct fixture fixture;
    struct trace trace;
    open_with_worker(&fixture, "wait");
    add_launch(&fixture, 150, .name = "late", .start = 300, .end = 310, .tid = WORKER);
    fixture_sql(&fixture, "INSERT INTO ThreadNames VALUES (%lld, 0, %lld)",
                (long long)fixture_string(&fixture, "pt_autograd_0"),
                (long long)fixture_global_tid(FIXTURE_PID, WORKER));
    require_equal(work_of_range(inspect_load(&fixture, &trace), "step").gpu_ns, 30);
    assert_adds("thread 100\n"
                "  step\n"
                "    wait\n"
                "      grad ?\n"
                "pt_autograd_0 101\n"
                "  (outside any range)\n"
                "    late\n",
                inspect_add_range_tree, &trace);
    trace_free(&trace);
}

TEST(autograd_thread_is_known_by_its_ranges)
{
    struct fixture fixture;
    struct trace trace;
    vec_u32 path = {0};
    open_with_worker(&fixture, "wait");
    add_range(&fixture, .name = "autograd::engine::evaluate_function: Mm", .start = 40, .end = 60,
              .tid = WORKER);
    struct event grad = event_named(inspect_load(&fixture, &trace), "grad");
    assert_path(grad, "step › wait › autograd::engine::evaluate_function: Mm");
    require_equal(range_tree_path(grad, &path), 2);
    vec_free(&path);
    trace_free(&trace);
}

TEST(autograd_thread_is_known_by_launching_during_backward)
{
    struct fixture fixture;
    struct trace trace;
    open_with_worker(&fixture, "Backward pass");
    assert_path(event_named(inspect_load(&fixture, &trace), "grad"), "step › Backward pass");
    trace_free(&trace);
}

TEST(ordinary_thread_keeps_the_work_of_its_own_ranges_and_lends_the_rest)
{
    struct fixture fixture;
    struct trace trace;
    open_with_worker(&fixture, "backward");
    add_launch(&fixture, 5, .name = "prefetch", .start = 6, .end = 9, .tid = WORKER);
    add_range(&fixture, .name = "stage", .start = 4, .end = 7, .tid = WORKER);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_path(event_named(profile, "prefetch"), "stage");
    require_equal(work_of_range(profile, "step").operations, 1);
    trace_free(&trace);
}

TEST(thread_of_another_process_is_no_autograd_thread)
{
    struct fixture fixture;
    struct trace trace;
    open_with_worker(&fixture, "backward");
    add_launch(&fixture, 50, .name = "foreign", .start = 60, .end = 70, .pid = 200, .tid = 201);
    assert_path(event_named(inspect_load(&fixture, &trace), "foreign"), "");
    trace_free(&trace);
}

TEST(range_that_another_thread_ends_owns_work_only_by_inference)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "handed over", .start = 0, .end = 100, .type = START_END);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET endGlobalTid = globalTid + 1");
    add_launch(&fixture, 50, .name = "gemm", .start = 60, .end = 70);
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(event_class_of(event_named(profile, "handed over"))->range.end_tid, WORKER);
    assert_adds("thread 100\n  handed over\n    gemm ?\n", inspect_add_range_tree, &trace);
    trace_free(&trace);
}
