#include "support/program.h"
#include "support/sim.h"

#define CONFIG ".config/nsyscope/config.json"

static void write_run(void)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    sim_kernel(&sim, "void my_gemm<float>(float *)", MS(3));
    sim_kernel(&sim, "void my_gemm<double>(double *)", MS(2));
    sim_kernel(&sim, "triton_poi_fused_add_1", MS(1));
    sim_kernel(&sim, "triton_poi_fused_add_2", MS(1));
    sim_kernel(&sim, "ring_exchange", MS(3));
    sim_graph(&sim, MS(10));
    sim_close(&sim);
}

TEST(kernels_add_up_by_family_and_by_function)
{
    write_run();
    const json_t *families = json_of("report", "kernels", "run.sqlite", "--by", "family");
    ck_assert_str_eq(column_of(families, "name"), "graph, gemm, other, elementwise");
    ck_assert(is_unknown(row_at(families, 0), "family"));
    ck_assert_double_eq_tol(real_at(row_at(families, 1), "share"), 0.25, 1e-9);
    const json_t *functions = json_of("report", "kernels", "run.sqlite", "--by", "function");
    ck_assert_str_eq(column_of(functions, "name"), "my_gemm, ring_exchange, triton_poi_fused_add");
    ck_assert_int_eq(integer_at(row_at(functions, 0), "total_ns"), MS(5));
}

static int64_t communication_ns(void)
{
    return integer_at(row_at(json_of("report", "overlap", "run.sqlite"), 0), "nccl_ns");
}

TEST(a_users_rule_holds_also_where_an_index_was_cached_without_it)
{
    write_run();
    ck_assert_int_eq(communication_ns(), 0);
    write_text_file(CONFIG, "\xEF\xBB\xBF{\"version\": 1,\r\n \"Kernel_Families\": {\" ^RING_\": "
                            "\"Communication \"}}\r\n");
    ck_assert_int_eq(communication_ns(), MS(3));
    write_text_file(CONFIG, "{\"version\": 1}");
    ck_assert_int_eq(communication_ns(), 0);
}

TEST(a_bad_rule_is_named_and_the_others_hold)
{
    write_run();
    write_text_file(CONFIG, "{\"version\": 1, \"kernel_families\": {\"gemm\": \"maths\", \"ring\": "
                            "\"communication\"}}");
    for (int open = 0; open < 2; open++) {
        const json_t *result = json_of("report", "kernels", "run.sqlite", "--by", "family");
        assert_contains(text_of_notes(result),
                        "the family of \"gemm\" must be one of: other, gemm");
        ck_assert_str_eq(column_of(result, "name"), "graph, gemm, communication, elementwise");
    }
}

TEST(a_kernel_that_starts_early_on_its_stream_has_only_the_time_that_it_adds)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_kernel(&fixture, .name = "first", .start = US(100), .end = US(200));
    add_kernel(&fixture, .name = "early", .start = US(110), .end = US(225));
    add_kernel(&fixture, .name = "beside", .start = US(100), .end = US(175), .stream = 9);
    fixture_close(&fixture);
    const json_t *result = json_of("report", "kernels", "run.sqlite");
    ck_assert_str_eq(column_of(result, "name"), "first, beside, early");
    ck_assert_int_eq(integer_at(row_at(result, 2), "total_ns"), US(115));
    ck_assert_int_eq(integer_at(row_at(result, 2), "exclusive_ns"), US(25));
    ck_assert_double_eq_tol(real_at(row_at(result, 2), "share"), 0.125, 1e-9);
    result = json_of("report", "kernels", "run.sqlite", "--by", "launch", "--filter", "early");
    ck_assert_int_eq(integer_at(row_at(result, 0), "exclusive_ns"), US(25));
}

CORPUS_TEST(under_a_tenth_of_a_models_kernel_time_has_no_family)
{
    static const char *const models[] = {
        "mnist-baseline", "nccl-2gpu-before", "h100-2gpu-copy-bound", "tensorrt-inference",
        "lm-eager",       "lm-train-fp32",    "lm-cpu-samples",       "mamba-decode-graph"};
    for (size_t i = 0; i < LENGTH(models); i++) {
        const json_t *result =
            json_of("report", "kernels", corpus_path(models[i]), "--by", "family");
        ck_assert_uint_gt(rows_in(result), 3);
        for (size_t row = 0; row < rows_in(result); row++)
            ck_assert(strcmp(text_at(row_at(result, row), "name"), "other") != 0 ||
                      real_at(row_at(result, row), "share") < 0.1);
    }
}

TEST(a_digest_is_made_anew_under_other_rules)
{
    write_run();
    run_well("digest", "run.sqlite", "-o", "digests");
    assert_contains(output_of("digest", "run.sqlite", "-o", "digests"), "kept");
    write_text_file(CONFIG, "{\"version\": 1, \"kernel_families\": {\"ring\": \"communication\"}}");
    assert_contains(output_of("digest", "run.sqlite", "-o", "digests"), "made");
}
