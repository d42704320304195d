/*
 * Why idle, reports and the schema in the viewer, and the lanes that say what a thread waited for.
 */
#include <inttypes.h>

#include "tui/driver.h"

TEST(the_largest_gaps_come_in_turn_with_their_cause)
{
    struct driver driver;
    driver_open_sample(&driver, ":gpu Space 0 Enter");
    const char *screen = driver_press(&driver, "W");
    assert_contains(screen, "GPU 0 for 50.0 ms from 1.070000 s");
    assert_contains(screen, "nothing was launched: host code");
    assert_contains(line_with(screen, "ended by"),
                    "gemm on stream 7, launched by trainer 100, 42.0 ms into the gap");
    assert_contains(driver_press(&driver, "W"), "GPU 0 for 50.0 ms from 1.170000 s");
    assert_contains(driver_press(&driver, "W"), "GPU 0 for 16.0 ms from 1.034000 s");
    assert_lacks(driver_press(&driver, "w"), "─ why idle");
    driver_close(&driver);
}

TEST(why_idle_explains_the_gap_at_the_cursor_or_before_the_selected_work)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_contains(driver_press(&driver, ":1.14 Enter w"), "GPU 0 for 16.0 ms from 1.134000 s");
    driver_press(&driver, "q /relu Enter");
    assert_selected(&driver, "relu 232");
    assert_contains(driver_press(&driver, "w"), "GPU 0 for 2.00 ms from 1.230000 s");
    driver_close(&driver);
}

TEST(a_report_covers_the_range_the_iteration_or_the_window)
{
    struct driver driver;
    driver_open_whole_sample(&driver, "");
    assert_contains(driver_press(&driver, "r"), "reports on the whole profile");
    assert_contains(line_with(driver_press(&driver, "j j j j j j Enter"), "› wgrad"), "3  60.0 ms");
    const char *screen = driver_press(&driver, "q :iteration Space 1 Enter r Enter");
    assert_contains(screen, "kernels of step 1");
    assert_contains(line_with(screen, "› wgrad"), "1  20.0 ms");
    screen = driver_press(&driver, "q :1.15 Enter [ :1.155 Enter ] r Enter");
    assert_contains(screen, "kernels of the marked 5.00 ms");
    assert_contains(line_with(screen, "› wgrad"), "1  5.00 ms");
    assert_contains(driver_press(&driver, "q Escape + r"), "reports on the window's");
    driver_close(&driver);
}

TEST(a_report_sorts_changes_its_rows_and_leads_to_the_event)
{
    struct driver driver;
    driver_open_sample(&driver, ":report Space kernels Enter");
    assert_contains(driver_press(&driver, "s"), "name ↑ · 1 of 4");
    assert_contains(driver_press(&driver, "S"), "› wgrad");
    assert_contains(driver_press(&driver, "s s S"), "total ↑");
    driver_press(&driver, "j Enter");
    assert_selected(&driver, "scatter 72");
    assert_contains(driver_press(&driver, ":report Space kernels Enter v v"),
                    "by launch · 1 of 12");
    driver_press(&driver, "q :report Space gaps Space --gpu Space 0 Enter Enter");
    ck_assert_int_eq(driver.viewer.view.cursor.time_ns, SAMPLE_NS(95));
    ck_assert_str_eq(driver_lane(&driver), "GPU 0 compute 7");
    driver_close(&driver);
}

TEST(a_list_changes_its_rows_also_where_its_line_ends_the_flags)
{
    struct driver driver;
    driver_open_sample(&driver, ":report Space kernels Space -- Enter");
    assert_contains(driver_press(&driver, "v v"), "by launch · 1 of 12");
    driver_close(&driver);
}

TEST(columns_that_do_not_fit_are_shown_for_the_current_row)
{
    struct driver driver;
    driver_open_sample(&driver, ":report Space kernels Enter");
    viewer_resize(&driver.viewer, 80, 24);
    const char *screen = driver_screen(&driver);
    assert_contains(screen, "histogram");
    assert_contains(screen, "grid 64x2x1");
    driver_close(&driver);
}

TEST(the_schema_leads_from_table_to_table_and_runs_its_examples)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_contains(driver_press(&driver, "R j j"), "› CUPTI_ACTIVITY_KIND_KERNEL");
    assert_contains(driver_press(&driver, "Enter j j j j j"), "› correlationId");
    assert_contains(driver_press(&driver, "Enter"), "schema CUPTI_ACTIVITY_KIND_RUNTIME");
    assert_contains(driver_press(&driver, "q"), "› CUPTI_ACTIVITY_KIND_KERNEL");
    assert_contains(driver_press(&driver, "v v v Enter"), "wgrad");
    assert_contains(driver_press(&driver, ":sql Space select Space 'a' Space || Space (6*7) Enter"),
                    "› a42");
    driver_close(&driver);
}

static void write_background(void)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    add_os(&fixture, .name = "sem_wait", .start = SAMPLE_NS(80), .end = SAMPLE_NS(110));
    add_os(&fixture, .name = "epoll_wait", .start = 0, .end = SAMPLE_NS(9000), .tid = 777);
    add_mpi(&fixture, .name = "MPI_Allreduce", .start = SAMPLE_NS(150), .end = SAMPLE_NS(200));
    add_mpi(&fixture, .name = "MPI_Allreduce", .start = SAMPLE_NS(150), .end = SAMPLE_NS(200));
    /* Type 256 is GPU 0. Its SMs are 80% active, and DRAM reads take 30% and writes 15%. */
    fixture_sql(&fixture,
                "CREATE TABLE TARGET_INFO_GPU_METRICS (typeId, metricId, metricName);"
                "INSERT INTO TARGET_INFO_GPU_METRICS VALUES (256, 3, 'SMs Active [Throughput "
                "%%]'), (256, 4, 'SM Issue [Throughput %%]'),"
                " (256, 8, 'DRAM Read Bandwidth [Throughput %%]'), (256, 9, 'DRAM Write Bandwidth "
                "[Throughput %%]'), (261, 3, 'SMs Active');"
                "CREATE TABLE GPU_METRICS AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + "
                "1 FROM n WHERE i < 300)"
                " SELECT %" PRId64
                " + i * 1000000 AS timestamp, typeId, metricId, iif(typeId > 256, 1, iif(metricId "
                "= 3, 80, 30 - 15 * (metricId = 9))) AS value"
                " FROM n, TARGET_INFO_GPU_METRICS",
                SAMPLE_NS(0));
    fixture_close(&fixture);
}

TEST(metrics_os_and_mpi_calls_have_lanes_and_do_not_stretch_the_profile)
{
    struct driver driver;
    write_background();
    driver_open(&driver, WORDS(SAMPLE));
    const char *screen = driver_press(&driver, "0 T");
    assert_contains(line_with(screen, "SM active"), "80% ▆▆▆");
    assert_contains(line_with(screen, "DRAM"), "45% ▄▄▄");
    assert_contains(line_with(screen, "OS calls"), "sem_wait");
    assert_contains(line_with(screen, "    MPI"), "MPI_Allreduce");
    assert_lacks(screen, "777");
    assert_contains(driver_press(&driver, "j"), "GPU 0 SM active · 80% in");
    driver_press(&driver, "Tab Enter q f o w q Space Space");
    assert_contains(driver_press(&driver, "/epoll Enter"), "777");
    driver_close(&driver);

    const json_t *info = json_of("info", SAMPLE);
    ck_assert_int_eq(integer_at(info, "span_ns"), 290 * MILLISECOND_NS);
    ck_assert_int_eq(integer_at(info, "threads"), 1);
    ck_assert_str_eq(column_of(json_of("report", "calls", SAMPLE, "--kind", "mpi"), "count"), "1");
    ck_assert_str_eq(column_of(json_of("report", "metrics", SAMPLE), "metric"),
                     "sm_active, dram, sm_issue, dram_read_bandwidth, dram_write_bandwidth");
    assert_contains(text_of_notes(json_of("search", "sem_wait", SAMPLE)),
                    "--kind os,mpi,overhead,cpu,gil,python finds 1 event");
    ck_assert_uint_eq(rows_in(json_of("search", "sem_wait", SAMPLE, "--kind", "os")), 1);
}
