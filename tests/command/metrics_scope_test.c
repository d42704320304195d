#include "support/program.h"
#include "support/sim.h"

/*
 * Each millisecond has "attention" for 200 µs with the SMs 90% active, "other" for 700 µs at 10%,
 * and "blip" between two samples. Samples are 100 µs apart.
 */
static void write_sampled(void)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int64_t at = MS(1); at < MS(6); at += MS(1)) {
        add_range(&fixture, .name = "layer", .start = at - 20, .end = at - 5);
        add_launch(&fixture, at - 10, .name = "attention", .start = at, .end = at + US(200));
        add_launch(&fixture, at, .name = "other", .start = at + US(200), .end = at + US(900));
        add_launch(&fixture, at + 5, .name = "blip", .start = at + US(910), .end = at + US(920));
    }
    fixture_sql(&fixture,
                "CREATE TABLE TARGET_INFO_GPU_METRICS (typeId, metricId, metricName);"
                "INSERT INTO TARGET_INFO_GPU_METRICS VALUES (0, 1, 'SMs Active');"
                "CREATE TABLE GPU_METRICS AS WITH RECURSIVE n(i) AS (SELECT 10 UNION SELECT i + 1 "
                "FROM n WHERE i < 59) SELECT 0 typeId, 1 metricId, i * 100000 + 50000 timestamp, "
                "iif(i %% 10 < 2, 90, 10) value FROM n");
    fixture_close(&fixture);
}

TEST(metrics_are_the_means_over_the_work_that_a_scope_picks)
{
    write_sampled();
    static const char *const scopes[][2] = {{"--filter", "attention"}, {"--nvtx", "layer"}};
    for (size_t i = 0; i < LENGTH(scopes); i++) {
        const json_t *result =
            json_of("report", "metrics", "run.sqlite", scopes[i][0], scopes[i][1]);
        ck_assert_int_eq(rows_in(result), 1);
        ck_assert_double_eq_tol(real_at(row_at(result, 0), "mean"), 0.9, 1e-9);
        ck_assert_int_eq(integer_at(row_at(result, 0), "samples"), 10);
        ck_assert_int_eq(integer_at(row_at(result, 0), "span_ns"), 5 * US(200));
        assert_contains(text_of_notes(result), "while the work in scope ran");
    }
    const json_t *row = row_at(json_of("report", "metrics", "run.sqlite", "--min-duration", "100us",
                                       "--trim", "1.1ms", "1.5ms"),
                               0);
    ck_assert_double_eq_tol(real_at(row, "mean"), (0.9 + 3 * 0.1) / 4, 1e-9);
}

TEST(metrics_are_unknown_for_work_between_samples)
{
    write_sampled();
    const json_t *row = row_at(json_of("report", "metrics", "run.sqlite", "--filter", "blip"), 0);
    ck_assert(is_unknown(row, "mean"));
    ck_assert_int_eq(integer_at(row, "samples"), 0);
}
