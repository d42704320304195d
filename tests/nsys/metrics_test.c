#include <unistd.h>

#include "support/program.h"
#include "support/sim.h"
#include "tui/driver.h"
#include "view/view_state.h"

#define RUN "run.sqlite"

/* `metrics` is rows of a name, its value at a time `t` that `is_marked`, and its other value. */
static void add_metrics(struct fixture *fixture, const char *metrics, const char *is_marked)
{
    fixture_sql(fixture,
                "CREATE TABLE m (name, marked, other); INSERT INTO m VALUES %s;"
                "CREATE TABLE TARGET_INFO_GPU_METRICS AS "
                "SELECT 0 typeId, rowid metricId, name metricName FROM m;"
                "CREATE TABLE GPU_METRICS AS WITH RECURSIVE n(t) AS (SELECT 1050000 UNION ALL "
                "SELECT t + 100000 FROM n WHERE t < 120000000) SELECT 0 typeId, m.rowid metricId, "
                "t timestamp, iif(%s, marked, other) value FROM n, m",
                metrics, is_marked);
}

static void write_metrics(const char *metrics)
{
    struct fixture fixture;
    fixture_open(&fixture, RUN);
    add_launch(&fixture, 10, .start = MS(1), .end = MS(3));
    add_metrics(&fixture, metrics, "t < 2000000");
    fixture_close(&fixture);
}

static void require_mean(const json_t *result, const char *key, double mean, const char *unit)
{
    const json_t *row = row_where(result, "metric", key);
    ck_assert_double_eq_tol(real_at(row, "mean"), mean, 1e-6);
    if (unit)
        ck_assert_str_eq(text_at(row, "unit"), unit);
    else
        ck_assert(is_unknown(row, "unit"));
}

TEST(each_metric_has_its_unit_and_clocks_are_read_however_they_are_stored)
{
    /* 2.5 GHz, less 2^32. */
    write_metrics("('GPC Clock Frequency [MHz]', -1794967296, 1500000000),"
                  "('SYS Clock Frequency [MHz]', 1200, 1400),"
                  "('SM Tensor Pipe Active (HMMA ops) [Throughput %]', 30, 30),"
                  "('SM Tensor Pipe Active [Throughput %]', 40, 60),"
                  "('Compute Warps in Flight [Throughput %]', 20, -5),"
                  "('Compute Warps in Flight [Avg]', 3000, 5000),"
                  "('NVLink RX Requests User Data [Throughput %]', 10, 10),"
                  "('NVLink RX Responses User Data [Throughput %]', 15, 15),"
                  "('PCIe Read Bandwidth [GB/s]', 1000000000, 2000000000)");
    const json_t *result = json_of("report", "metrics", RUN);
    require_mean(result, "gpc_clock", 2000, "MHz");
    require_mean(result, "sys_clock_frequency", 1300, "MHz");
    require_mean(result, "tensor_active", 0.5, "%");
    require_mean(result, "sm_tensor_pipe_active_hmma_ops", 0.3, "%");
    require_mean(result, "compute_warps_in_flight", 0.2, "%");
    require_mean(result, "compute_warps_in_flight_avg", 4000, "Avg");
    require_mean(result, "nvlink_rx", 0.25, "%");
    require_mean(result, "pcie_read_bandwidth_gb_s", 1.5, "GB/s");
    assert_contains(text_of_notes(result), "with no value or an impossible one");
}

TEST(a_metric_without_a_unit_is_a_percentage_only_by_its_name_and_its_values)
{
    write_metrics("('SM Active', 70, 90), ('GPC Clock Frequency', 1410000000, 1410000000),"
                  "('PCIe Read Requests to BAR1', 4, 6), ('Warps In Flight', 900, 1100),"
                  "('SM Issue', 1, 1), ('SM issue', 2, 2)");
    const json_t *result = json_of("report", "metrics", RUN);
    require_mean(result, "sm_active", 0.8, "%");
    require_mean(result, "gpc_clock", 1410, "MHz");
    require_mean(result, "pcie_read_requests_to_bar1", 5, NULL);
    require_mean(result, "warps_in_flight", 1000, NULL);
    require_mean(result, "sm_issue_2", 0.02, "%");
}

TEST(the_tensor_pipe_and_the_memory_have_one_key_whatever_the_metric_set_calls_them)
{
    static const char *const names[][3] = {
        {"Tensor Active", "DRAM Read Throughput", "DRAM Write Throughput"},
        {"SM Tensor Pipe Active", "GPU Memory Read Bandwidth", "GPU Memory Write Bandwidth"},
        {"SM FP16+Tensor Pipe Throughput", "VRAM Read Bandwidth", "VRAM Write Bandwidth"}};
    for (size_t i = 0; i < LENGTH(names); i++) {
        unlink(RUN);
        write_metrics(kept(memory_format("('%s [Throughput %%]', 40, 40), ('%s [Throughput %%]', "
                                         "20, 20), ('%s [Throughput %%]', 10, 10)",
                                         names[i][0], names[i][1], names[i][2])));
        const json_t *result = json_of("report", "metrics", RUN, "--no-cache");
        require_mean(result, "tensor_active", 0.4, "%");
        require_mean(result, "dram", 0.3, "%");
    }
}

TEST(a_minor_metrics_lane_is_hidden_until_it_is_asked_for_and_then_stays)
{
    struct driver driver;
    write_metrics("('SMs Active [Throughput %]', 80, 80), ('PCIe RX Throughput [Throughput %]', 5, "
                  "5), ('GPC Clock Frequency [MHz]', 1980000000, 1980000000)");
    driver_open(&driver, WORDS(RUN));
    assert_lacks(driver_press(&driver, "0 T"), "GPC clock");
    assert_contains(line_with(driver_press(&driver, "U"), "GPC clock"), "1,980 MHz");
    assert_contains(driver_press(&driver, "j j H"), "GPC clock is no longer hidden");
    driver_press(&driver, "k k U");

    json_t *state = json_object();
    view_store(&driver.viewer.view, state);
    view_restore_lanes(&driver.viewer.view, state);
    json_decref(state);
    assert_contains(driver_screen(&driver), "GPC clock");
    assert_lacks(driver_screen(&driver), "PCIe");
    driver_close(&driver);

    const json_t *rows = json_of("lanes", RUN, "--page");
    const json_t *first = row_where(rows, "name", "GPC clock");
    ck_assert(json_is_false(json_object_get(first, "open")));
    ck_assert_int_eq(integer_at(row_where(rows, "name", "PCIe RX"), "under"),
                     integer_at(first, "lane"));
}

/* A step of 10 ms has a product, a copy and a collective. Every third product is slow. */
static const json_t *diagnose_with(const char *metrics, const char *is_marked)
{
    struct fixture fixture;
    fixture_open(&fixture, RUN);
    for (int i = 0; i < 11; i++) {
        int64_t at = MS(10 * i + 10);
        add_range(&fixture, .name = short_text_of("step %d", i).text, .start = at - US(10),
                  .end = at + MS(9));
        add_launch(&fixture, at - 30, .name = "ampere_sgemm_128x64_nn", .start = at,
                   .end = at + (i % 3 == 2 ? MS(4) : MS(2)));
        add_call(&fixture, .name = "cudaMemcpyAsync", .start = at - 20, .end = at - 15,
                 .correlation = 9000 + i);
        add_copy(&fixture, .start = at + MS(4), .end = at + MS(6), .type = COPY_HOST_TO_DEVICE,
                 .bytes = 1000, .correlation = 9000 + i);
        add_launch(&fixture, at - 10, .name = "ncclDevKernel_AllReduce_Sum_f32_RING_LL",
                   .start = at + MS(6), .end = at + MS(10));
    }
    add_metrics(&fixture, metrics, is_marked);
    fixture_close(&fixture);
    return json_of("diagnose", RUN);
}

TEST(findings_give_the_metrics_of_their_own_work)
{
    const json_t *result = diagnose_with("('Tensor Active', 2, 50), ('PCIe RX Throughput', 1, 45),"
                                         "('NVLink TX Requests User Data', 0, 60)",
                                         "t % 10000000 < 4000000");
    const char *evidence = column_of(result, "evidence");
    assert_contains(evidence, "tensor activity is at 2% of its peak");
    assert_contains(evidence, "PCIe traffic to the GPU is at 45%");
    assert_contains(evidence, "NVLink traffic is at 60%");
    assert_lacks(evidence, "clock");
}

TEST(a_clock_that_falls_during_slow_launches_shows_throttling)
{
    const json_t *result =
        diagnose_with("('GPC Clock Frequency', 900000000, 1800000000)", "t % 30000000 < 4000000");
    assert_contains(column_of(result, "evidence"), "falls to 900 MHz during them, against 1,800");
    assert_contains(column_of(result, "advice"), "The GPU is throttled");
}
