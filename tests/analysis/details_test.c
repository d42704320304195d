#include "analysis/details.h"

#include "support/inspect.h"

static void load_run(struct trace *trace, const char *change)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "step", .start = 0, .end = 5000);
    add_launch(&fixture, 1000, .name = "void ops::gemm<half>(int)", .start = 3000, .end = 4500,
               .correlation = 42);
    add_call(&fixture, .name = "cudaMemcpy", .start = 2000, .end = 2100, .correlation = 43);
    add_copy(&fixture, .start = 6000, .end = 8000, .bytes = 48000, .correlation = 43);
    fixture_sql(&fixture, "%s", change);
    fixture_load(&fixture, trace);
}

/* Asserts that the event's details, as lines of "title: text", include `lines`. */
static void assert_details(const char *change, const char *name, const char *lines)
{
    struct trace trace;
    vec_details details = {0};
    struct buffer text = {0};
    load_run(&trace, change);
    details_of(&details, &trace, event_named(trace.profiles.at[0], name));
    vec_each (detail, &details)
        buffer_format(&text, "%s: %s\n", detail->title, detail->text);
    assert_contains(buffer_text(&text), lines);
    buffer_free(&text);
    details_free(&details);
    trace_free(&trace);
}

TEST(kernel_is_described_with_its_shape_launch_path_and_full_name)
{
    assert_details("", "gemm",
                   "kind: kernel\n"
                   "start: 0.000003000 s\n"
                   "duration: 1.50 µs (1,500 ns)\n"
                   "correlation: 42\n"
                   "on: GPU 0 stream 7\n"
                   "family: gemm\n"
                   "grid: 64×2×1\n"
                   "block: 128×1×1\n"
                   "registers: 32 per thread\n"
                   "shared: 0 B static, 0 B dynamic\n"
                   "launch: cudaLaunchKernel on thread 100, 2.00 µs before it started\n"
                   "NVTX: step\n"
                   "name: void ops::gemm<half>(int)\n");
}

TEST(what_was_not_recorded_is_unknown_and_not_zero)
{
    assert_details("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridY = NULL", "gemm", "grid: unknown\n");
    assert_details("UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET bytes = NULL", "memcpy Host-to-Device",
                   "size unknown\n");
    assert_details("DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME", "gemm",
                   "launch: not in this file\nNVTX: unknown\n");
    assert_details("DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME", "step", "GPU work was not traced\n");
}

TEST(copy_has_a_rate_unless_it_took_no_time)
{
    assert_details("", "memcpy Host-to-Device",
                   "size: 48.0 kB at 24.0 GB/s\nmemory: pinned → device\n");
    assert_details("UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET end = start", "memcpy Host-to-Device",
                   "size: 48.0 kB\n");
}

TEST(call_tells_its_error_and_what_it_launched)
{
    assert_details("UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET returnValue = 700", "cudaLaunchKernel",
                   "returned: error 700\nlaunched: gemm on GPU 0 stream 7\n");
}

TEST(range_tells_its_work_and_when_that_ran)
{
    assert_details(
        "", "step",
        "3.50 µs on the GPU in 1 kernel and 1 other op, over 5.00 µs from 0.000003000 s\n");
    assert_details("UPDATE NVTX_EVENTS SET end = 10", "step", "work: launched no GPU work\n");
}

TEST(unclosed_range_has_only_a_least_duration)
{
    assert_details("UPDATE NVTX_EVENTS SET end = NULL", "step",
                   "duration: ≥ 8.00 µs, never closed\n");
}

TEST(inferred_part_of_a_path_is_said_to_be_so)
{
    assert_details("UPDATE NVTX_EVENTS SET endGlobalTid = globalTid + 1", "gemm",
                   "(inferred down to step)");
}

TEST(summary_fits_the_main_facts_on_one_line)
{
    struct trace trace;
    load_run(&trace, "");
    assert_adds("1.50 µs · grid 64×2×1 · block 128×1×1 · GPU 0 stream 7 · at 0.000003 s",
                details_add_summary, &trace, event_named(trace.profiles.at[0], "gemm"));
    trace_free(&trace);
}

TEST(graph_launch_tells_how_much_it_launched)
{
    struct fixture fixture;
    struct trace trace;
    struct buffer summary = {0};
    fixture_open(&fixture, "run.sqlite");
    add_call(&fixture, .name = "cudaGraphLaunch", .start = 0, .end = 10, .correlation = 5);
    add_kernel(&fixture, .name = "second", .start = 40, .end = 90, .correlation = 5);
    add_kernel(&fixture, .name = "opening", .start = 20, .end = 30, .correlation = 5, .stream = 9);
    add_launch(&fixture, 15, .name = "later", .start = 100, .end = 110);
    details_add_summary(&summary, &trace,
                        event_named(inspect_load(&fixture, &trace), "cudaGraphLaunch"));
    assert_contains(summary.at, "launched 2 GPU operations, first opening");
    buffer_free(&summary);
    trace_free(&trace);
}
