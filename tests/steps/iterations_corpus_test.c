/* The iterations of real exports, against SQL. */
#include "support/fixture.h"
#include "support/program.h"

static const json_t *iterations_of(const char *name)
{
    return json_of("report", "iterations", corpus_path(name));
}

/*
 * `query` reads the table `steps`: the ranges whose name is `like` that, with the start of the next
 * and their periods. A period begins no sooner than the kernels of the step before have ended.
 */
static int64_t ask(const char *name, const char *like, const char *query)
{
    return query_integer(
        corpus_path(name),
        kept(memory_format(
            "WITH ranges AS MATERIALIZED (SELECT start, end, globalTid, lag(start) OVER own AS "
            "last, lead(start) OVER "
            "own AS next FROM NVTX_EVENTS LEFT JOIN StringIds ON id = textId WHERE coalesce(text, "
            "value) LIKE '%s' "
            "WINDOW own AS (PARTITION BY globalTid ORDER BY start)), launches AS MATERIALIZED "
            "(SELECT call.start AS "
            "at, work.end AS done, globalTid FROM CUPTI_ACTIVITY_KIND_KERNEL AS work JOIN "
            "CUPTI_ACTIVITY_KIND_RUNTIME AS call USING (correlationId)), paced AS (SELECT *, "
            "max(start, "
            "coalesce((SELECT max(done) FROM launches WHERE at >= last AND at < start AND "
            "(globalTid = "
            "ranges.globalTid OR globalTid NOT IN (SELECT globalTid FROM ranges))), start)) AS "
            "paced FROM ranges), "
            "steps AS (SELECT *, lead(paced) OVER (PARTITION BY globalTid ORDER BY start) - paced "
            "AS period FROM "
            "paced) %s",
            like, query)));
}

static const json_t *assert_steps_are(const char *name, const char *like)
{
    const json_t *result = iterations_of(name);
    int64_t sums[3] = {0};
    for (size_t i = 0; i < rows_in(result); i++) {
        sums[0] += integer_at(row_at(result, i), "start_ns");
        sums[1] += integer_at(row_at(result, i), "duration_ns");
        sums[2] += json_integer_value(json_object_get(row_at(result, i), "period_ns"));
    }
    ck_assert_int_eq((int64_t)rows_in(result), ask(name, like, "SELECT count(*) FROM steps"));
    ck_assert_int_eq(sums[0], ask(name, like, "SELECT sum(start) FROM steps"));
    ck_assert_int_eq(sums[1], ask(name, like, "SELECT sum(end - start) FROM steps"));
    ck_assert_int_eq(sums[2], ask(name, like, "SELECT sum(period) FROM steps"));
    return result;
}

CORPUS_TEST(mnist_has_59_batches_and_the_slowest_is_not_the_longest_range)
{
    const json_t *result = assert_steps_are("mnist-baseline", "Batch %");
    int64_t kernels = 0;
    for (size_t i = 0; i < rows_in(result); i++)
        kernels += integer_at(row_at(result, i), "kernels");
    ck_assert_uint_eq(rows_in(result), 59);
    ck_assert_int_eq(integer_at(result, "median_duration_ns"), 7823823);
    assert_contains(text_of_notes(result), "the slowest is Batch 56");
    ck_assert_int_eq(kernels, ask("mnist-baseline", "Batch %",
                                  "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN "
                                  "CUPTI_ACTIVITY_KIND_RUNTIME AS call USING (correlationId) JOIN "
                                  "steps ON call.start BETWEEN steps.start AND steps.end"));
}

CORPUS_TEST(cupy_has_44_steps)
{
    const json_t *result = assert_steps_are("cupy-steps", "Step % to %");
    ck_assert_uint_eq(rows_in(result), 44);
    ck_assert_int_eq((integer_at(result, "median_duration_ns") + 500) / 1000, 40771);
    assert_contains(text_of_notes(result), "the slowest is Step 190 to 200");
}

CORPUS_TEST(tensorrt_loops_on_two_threads_with_periods_by_thread)
{
    const json_t *result = assert_steps_are("tensorrt-inference", "ExecutionContext::enqueue");
    ck_assert_str_eq(text_at(result, "method"), "repeating_nvtx");
    ck_assert_double_eq_tol(
        (double)integer_at(json_array_get(json_object_get(result, "kinds"), 0), "latency_p50_ns"),
        101.4e6, 0.5e6);
}

CORPUS_TEST(cloverleaf_has_an_iteration_for_each_viscosity_kernel)
{
    const json_t *result = iterations_of("cloverleaf-no-nvtx");
    ck_assert_str_eq(text_at(result, "method"), "kernel_sequence");
    ck_assert_int_eq((int64_t)rows_in(result),
                     query_integer(corpus_path("cloverleaf-no-nvtx"),
                                   "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds "
                                   "ON id = demangledName WHERE value LIKE '%viscosity_kernel%'"));
}

CORPUS_TEST(profiles_without_a_loop_have_no_iterations)
{
    static const char *const names[] = {
        "h100-2gpu-copy-bound", "nccl-2gpu-before", "nccl-2gpu-after", "api-only",
        "nvtx-edge-cases",      "python-sampling",  "memory-usage",    "windows-streams-2022"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const json_t *result = iterations_of(names[i]);
        ck_assert_msg(!rows_in(result), "%s has iterations", names[i]);
        ck_assert(json_is_null(json_object_get(result, "median_period_ns")));
        assert_contains(text_of_notes(result), "no iterations");
    }
}

CORPUS_TEST(real_programs_have_their_known_steps_each_with_all_its_kernels)
{
    static const struct {
        const char *name;
        size_t steps;
        int64_t period_ms; /* 0 where that is not looked at */
        int64_t kernels;   /* of the last step */
    } known[] = {{"lm-eager", 10, 843, 1832},      {"lm-compiled-graph", 10, 781, 3},
                 {"lm-train-fp32", 10, 182, 3698}, {"lm-cpu-samples", 15, 0, 692},
                 {"stencil-4proc-mpi", 16, 0, 4},  {"gb200-graph-pdl", 2000, 0, 0},
                 {"nvtx-only-2022", 188, 39, 0},   {"mamba-decode-graph", 4, 0, -1}};
    for (size_t i = 0; i < LENGTH(known); i++) {
        const json_t *result =
            json_of("report", "iterations", corpus_path(known[i].name), "--limit", "0");
        const json_t *last = row_at(result, known[i].steps - 1);
        ck_assert_msg(rows_in(result) == known[i].steps, "%s has %zu", known[i].name,
                      rows_in(result));
        if (known[i].period_ms)
            ck_assert_double_eq_tol((double)integer_at(result, "median_period_ns") / 1e6,
                                    (double)known[i].period_ms, 3);
        if (known[i].kernels > 0)
            ck_assert_int_eq(integer_at(last, "kernels"), known[i].kernels);
    }
}
