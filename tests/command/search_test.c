#include "support/program.h"
#include "support/sample.h"

#define names_found(...) column_of(json_of("search", __VA_ARGS__), "short_name")

TEST(search_goes_by_name_kind_gpu_and_window_in_order_of_time)
{
    sample_write(SAMPLE);
    ck_assert_str_eq(names_found("WARD", SAMPLE, "--trim", "1", "1.135"),
                     "forward, backward, forward");
    ck_assert_str_eq(names_found("float, 128", SAMPLE, "--iteration", "0"), "gemm");
    ck_assert_str_eq(names_found("", SAMPLE, "--kind", "kernel", "--gpu", "1"),
                     "scatter, scatter, scatter");
    ck_assert_str_eq(
        column_of(json_of("search", "", SAMPLE, "--kind", "mark,memset", "--kind", "memcpy"),
                  "kind"),
        "memcpy, memset, mark");
    ck_assert_str_eq(names_found("^step [02]$", SAMPLE, "--regex"), "step 0, step 2");
    assert_contains(text_of_notes(json_of("search", "step [02]", SAMPLE)), "nothing in scope");
    assert_contains(complaint_of(2, "search", "x", SAMPLE, "--kind", "kernal"), "kernel");
}

TEST(nested_ranges_give_the_events_inside_with_their_links)
{
    sample_write(SAMPLE);
    const json_t *found = json_of("search", "", SAMPLE, "--nvtx", "step 1", "--nvtx", "forward",
                                  "--kind", "kernel,api");
    ck_assert_str_eq(column_of(found, "short_name"),
                     "cudaLaunchKernel, cudaLaunchKernel, gemm, relu");
    ck_assert_str_eq(column_of(found, "linked_name"),
                     "gemm, relu, cudaLaunchKernel, cudaLaunchKernel");
    ck_assert_str_eq(column_of(found, "linked_start_ns"),
                     "1120000000, 1132000000, 1112000000, 1114000000");
    const json_t *relu = row_at(found, 3);
    ck_assert_str_eq(text_at(relu, "nvtx"), "step 1 > forward");
    ck_assert_int_eq(integer_at(relu, "stream"), 7);
    ck_assert_int_eq(
        integer_at(relu, "correlation_id"),
        query_integer(
            SAMPLE,
            "SELECT correlationId FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE start = 1132000000"));
    ck_assert_str_eq(names_found("", SAMPLE, "--nvtx", "forward", "--nvtx", "step 1"), "");
}

TEST(nesting_may_skip_levels_at_any_depth)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    for (int depth = 0; depth < 40; depth++) {
        add_range(&fixture, .name = kept(memory_format("level %d", depth)),
                  .start = 100 + depth * 10, .end = 1000 - depth);
        add_launch(&fixture, 105 + depth * 10, .name = kept(memory_format("k%d", depth)),
                   .start = 2000 + depth, .end = 2001 + depth);
    }
    fixture_close(&fixture);
    ck_assert_str_eq(names_found("", SAMPLE, "--kind", "kernel", "--nvtx", "level 1", "--nvtx",
                                 "level 20", "--nvtx", "level 38"),
                     "k38, k39");
}

TEST(api_names_match_with_or_without_their_suffixes)
{
    static const char *const names[] = {"cudaMemcpy", "cudaMemcpy_v3020", "cudaMemcpy_ptds_v7000",
                                        "cudaMemcpy_ptsz"};
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    for (int i = 0; i < (int)LENGTH(names); i++)
        add_call(&fixture, .name = names[i], .start = 10 + i * 10, .end = 15 + i * 10);
    add_call(&fixture, .name = "cudaFree_v3020", .start = 90, .end = 95);
    fixture_close(&fixture);
    for (size_t i = 0; i < LENGTH(names); i++)
        ck_assert_str_eq(column_of(json_of("search", names[i], SAMPLE), "start_ns"),
                         "10, 20, 30, 40");
    ck_assert_uint_eq(rows_in(json_of("search", "^cudaMemcpy$", SAMPLE, "--regex")), LENGTH(names));
}

TEST(a_bad_or_pathological_pattern_gets_a_message)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    add_range(&fixture, .name = kept(memory_format("%060d!", 0)), .start = SAMPLE_NS(300),
              .end = SAMPLE_NS(301));
    fixture_close(&fixture);
    assert_contains(complaint_of(2, "search", "gemm(", SAMPLE, "--regex"), "bad pattern 'gemm('");
    assert_contains(complaint_of(2, "search", "^(0+)+$", SAMPLE, "--regex"), "takes too long");
    assert_contains(output_of("render", SAMPLE, "--keys", "F C-r ^(0+)+$ Enter"), "takes too long");
    assert_contains(output_of("render", SAMPLE, "--keys", "F C-r gemm( Enter"), "bad pattern");
}
