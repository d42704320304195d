/* Ordinary mistakes that put thousands of events abreast: the right figures, in little memory. */
#include <sys/resource.h>

#include "steps/range_search.h"
#include "support/inspect.h"
#include "support/program.h"

/*
 * Slot i of n lasts 1,000 ns. A range begins with it, and a kernel of 600 ns is launched in it. The
 * arguments are SQL expressions in i and n.
 */
static void write_slots(int count, const char *range_name, const char *range_end,
                        const char *kernel_end)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    long long thread = fixture_global_tid(FIXTURE_PID, FIXTURE_PID);
    long long launch = fixture_string(&fixture, "cudaLaunchKernel");
    long long gemm = fixture_string(&fixture, "gemm");
    fixture_sql(
        &fixture,
        "CREATE TEMP VIEW each AS WITH RECURSIVE r(i, n) AS (SELECT 0, %d UNION ALL"
        " SELECT i + 1, n FROM r WHERE i + 1 < n) SELECT i, n FROM r;"
        "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid)"
        " SELECT 1000 * i, %s, 59, %s, %lld FROM each;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId)"
        " SELECT 1000 * i + 100, 1000 * i + 200, %lld, i + 1, %lld FROM each;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId,"
        " correlationId, globalPid, demangledName, shortName)"
        " SELECT 1000 * i + 300, %s, 0, 1, 7, i + 1, %lld, %lld, %lld FROM each;",
        count, range_end, range_name, thread, thread, launch, kernel_end,
        (long long)fixture_global_tid(FIXTURE_PID, 0), gemm, gemm);
    fixture_close(&fixture);
}

#define KERNEL_END "1000 * i + 900"
#define NESTED_END "1000 * (2 * n - i)"

TEST(steps_that_are_never_popped_are_found_by_reading_each_range_about_once)
{
    enum { STEPS = 5000, BUDGET = 20 * STEPS };
    struct trace trace;
    struct interner texts = {0};
    write_slots(STEPS, "'step ' || i", "NULL", KERNEL_END);
    load_or_fail(&trace, "run.sqlite", 1);
    const struct profile *profile = trace_first(&trace);
    struct range_reader reader = {
        .profile = profile,
        .texts = &texts,
        .families = memory_zeroed(profile->classes.count, sizeof *reader.families),
        .budget = BUDGET};
    struct range_steps steps = range_steps_find(&reader, 0, 600.0 * STEPS, false);
    require_equal(steps.thread_steps.count, STEPS);
    ck_assert_int_lt(BUDGET - reader.budget, STEPS + 100);
    require_equal(steps.weight, 600 * STEPS);
    vec_free(&steps.thread_steps);
    free(reader.families);
    intern_free(&texts);
    trace_free(&trace);
    assert_contains(output_of("render", "run.sqlite"), "5,000");
}

static const char *path_of(int first, int last)
{
    struct buffer path = {0};
    buffer_add(&path, first ? "..." : "");
    for (int i = first; i <= last; i++) {
        buffer_separate(&path, " > ");
        buffer_format(&path, "r%d", i);
    }
    return kept(buffer_take(&path));
}

TEST(a_path_is_whole_up_to_512_ranges_and_then_has_the_innermost_64)
{
    write_slots(10000, "'r' || i", NESTED_END, KERNEL_END);
    const json_t *result = json_of("search", "gemm", "run.sqlite", "--limit", "513");
    ck_assert(!strcmp(text_at(row_at(result, 511), "nvtx"), path_of(0, 511)));
    ck_assert(!strcmp(text_at(row_at(result, 512), "nvtx"), path_of(449, 512)));
    const char *csv = output_of("export", "csv", "run.sqlite", "--kind", "kernel");
    ck_assert_int_lt(strlen(csv), 8000000);
    ck_assert(strstr(csv, kept(memory_format(",%s,", path_of(9936, 9999)))));
}

TEST(nvtx_kern_sum_of_ten_thousand_nested_ranges_takes_little_memory_and_says_what_it_counts)
{
    struct rusage usage;
    write_slots(10000, "'level'", NESTED_END, KERNEL_END);
    const json_t *result = json_of("report", "nvtx_kern_sum", "run.sqlite");
    ck_assert_int_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    ck_assert_int_lt(usage.ru_maxrss / 1024, 300);
    ck_assert_int_eq(integer_at(row_at(result, 0), "NVTX Inst"), 10000);
    ck_assert_int_eq(integer_at(row_at(result, 0), "Kern Inst"), 10000);
    ck_assert_int_eq(integer_at(row_at(result, 0), "Total Time (ns)"),
                     600LL * (512 * 513 / 2 + (10000 - 512) * 64));
    assert_contains(text_of_notes(result), "9,488 kernels launched in more than 512 open ranges");
}

TEST(the_sums_of_nested_ranges_have_no_limit_on_depth)
{
    write_slots(10000, "'level'", NESTED_END, KERNEL_END);
    const json_t *row = row_at(json_of("report", "nvtx_gpu_proj_sum", "run.sqlite"), 0);
    ck_assert_int_eq(integer_at(row, "Total GPU Ops"), 10000 * 10001 / 2);
    ck_assert_double_eq_tol(real_at(row, "Avg Range Lvl"), 4999.5, 0.01);
    row = row_at(json_of("report", "nvtx", "run.sqlite"), 0);
    ck_assert_int_eq(integer_at(row, "gpu_ns"), 600LL * 10000 * 10001 / 2);
}

/* Each range is longer than the one before, so the shortest around a gap is the first to begin. */
TEST(a_gap_under_thousands_of_overlapping_ranges_goes_to_one_of_the_last_64)
{
    write_slots(20000, "'r' || i || 'x'", "1000 * (n + 2 * i)", KERNEL_END);
    const json_t *result =
        json_of("report", "gaps", "run.sqlite", "--trim", "15000000ns", "15000300ns");
    ck_assert_str_eq(column_of(result, "nvtx"), "r14937x");
    result = json_of("diagnose", "run.sqlite");
    /* The first step lacks its wait and the last has no period, so neither counts. */
    ck_assert_int_eq(integer_at(row_where(result, "rule", "launch-bound"), "cost_ns"),
                     19998LL * 400);
}

TEST(the_queue_behind_a_hundred_thousand_overlapping_kernels_is_counted_in_full)
{
    write_slots(100000, "'work'", "1000 * i + 500", "1000 * (n + i)");
    const json_t *row = row_at(json_of("report", "launches", "run.sqlite"), 0);
    ck_assert_int_eq(integer_at(row, "depth_max"), 99999);
    ck_assert_int_eq(integer_at(row, "delay_median_ns"), 100);
}

TEST(a_filter_keeps_the_gaps_inside_a_range_far_above_them)
{
    write_slots(2000, "iif(i = 500, 'wanted', 'level')", NESTED_END, KERNEL_END);
    const json_t *result =
        json_of("report", "gaps", "run.sqlite", "--filter", "wanted", "--limit", "0");
    ck_assert_int_eq(rows_in(result), 1500);
}

TEST(streams_with_one_id_are_named_by_their_processes)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int i = 0; i < 4; i++)
        add_kernel(&fixture, .name = "gemm", .start = 100, .end = 200 - i, .pid = 1 + i,
                   .stream = i == 1 ? 9 : 7);
    fixture_close(&fixture);
    ck_assert_str_eq(column_of(json_of("lanes", "run.sqlite"), "name"),
                     "GPU 0, compute 7@1, compute 9, compute 7@3, compute 7@4");
}
