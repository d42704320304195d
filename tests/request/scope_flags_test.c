/* The flags that narrow what a command reads. */
#include "support/program.h"
#include "support/sample.h"

/* The GPU time under the thread, which is the tree's first row. */
static int64_t launched_ms(const json_t *tree)
{
    return integer_at(row_at(tree, 0), "gpu_ns") / MILLISECOND_NS;
}

TEST(gpu_flag_keeps_the_work_of_those_gpus)
{
    sample_write(SAMPLE);
    const json_t *info = json_of("info", SAMPLE, "--gpu", "1");
    ck_assert_uint_eq(rows_in(info), 1);
    ck_assert_int_eq(integer_at(row_at(info, 0), "gpu"), 1);
    ck_assert_int_eq(launched_ms(json_of("tree", SAMPLE, "--gpu", "1")), 15);
    ck_assert_uint_eq(rows_in(json_of("info", SAMPLE, "--gpu", "0,1")), 2);
}

TEST(a_gpu_that_is_not_there_exits_2_and_lists_those_that_are)
{
    sample_write(SAMPLE);
    const char *complaint = complaint_of(2, "info", SAMPLE, "--gpu", "0,5");
    assert_contains(complaint, "GPU 5");
    assert_contains(complaint, "0, 1");
    ck_assert_str_eq(complaint_of(2, "render", SAMPLE, "--gpu", "0,5"), complaint);
}

TEST(several_files_are_the_ranks_of_one_job)
{
    sample_write("a.sqlite");
    sample_write("b.sqlite");
    ck_assert_uint_eq(rows_in(json_of("info", "a.sqlite", "b.sqlite")), 4);
    const json_t *second = json_of("info", "a.sqlite", "b.sqlite", "--rank", "2,3");
    ck_assert_str_eq(column_of(second, "rank"), "2, 3");
    assert_contains(complaint_of(2, "info", "a.sqlite", "b.sqlite", "--rank", "4"),
                    "ranks are 0-3");
}

TEST(trim_keeps_a_window_in_any_unit)
{
    sample_write(SAMPLE);
    const json_t *info = json_of("info", SAMPLE, "--trim", "1.125", "1.160");
    ck_assert_int_eq(integer_at(row_at(info, 0), "busy_ns"), (5 + 2 + 10) * MILLISECOND_NS);
    ck_assert(json_equal(json_of("info", SAMPLE, "--trim", "1125ms", "1.16s"), info));
}

TEST(a_window_outside_the_profile_exits_2_and_gives_the_range_in_seconds)
{
    sample_write(SAMPLE);
    assert_contains(complaint_of(2, "info", SAMPLE, "--trim", "5", "6"), "1s to 1.29s");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--trim", "0", "200ms"), "1s to 1.29s");
}

TEST(nvtx_flag_keeps_work_that_runs_after_its_range)
{
    sample_write(SAMPLE);
    ck_assert_int_eq(launched_ms(json_of("tree", SAMPLE, "--nvtx", "forward")), 36);
    const json_t *nested = json_of("tree", SAMPLE, "--nvtx", "step 1", "--nvtx", "forward");
    ck_assert_int_eq(launched_ms(nested), 12);
    ck_assert_int_eq(integer_at(row_where(nested, "name", "relu"), "start_ns"), SAMPLE_NS(132));
}

TEST(filter_flag_is_a_substring_in_any_case_or_a_pattern)
{
    sample_write(SAMPLE);
    ck_assert_int_eq(launched_ms(json_of("tree", SAMPLE, "--filter", "GRA")), 60);
    ck_assert_int_eq(launched_ms(json_of("tree", SAMPLE, "--regex", "--filter", "^(relu|scat)")),
                     21);
    ck_assert_uint_eq(rows_in(json_of("tree", SAMPLE, "--filter", "^(relu|scat)")), 0);
}

TEST(min_duration_flag_keeps_events_at_least_that_long)
{
    sample_write(SAMPLE);
    const char *tree = output_of("tree", SAMPLE, "--min-duration", "10ms");
    assert_contains(tree, "gemm");
    assert_lacks(tree, "scatter");
    assert_lacks(output_of("tree", SAMPLE, "--min-duration", "10001us"), "gemm");
}
