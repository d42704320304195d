/* Following an event from step to step and from namesake to namesake, and the chart of its time. */
#include "support/sim.h"
#include "tui/driver.h"
#include "tui/iterations.h"

enum { STEPS = 8, LACKING = 3, SLOW = 5 };

/*
 * Step k starts at 100k ms and launches all its work at once. On stream 7 run gemm at 10 for 5 ms,
 * relu at 20, and gemm at 30 + k for 10 + k ms, which step LACKING does not have. Stream 8 has a
 * gemm at 16, and GPU 1 a gemm at 12. Step SLOW is the slowest, by the time after its work.
 */
static int64_t step_ns(int step, int ms)
{
    return SAMPLE_NS(100 * step + (step > SLOW ? 150 : 0) + ms);
}

static void add_work(struct fixture *fixture, int step, struct fixture_row row)
{
    int64_t launch_ns = step_ns(step, 2) + US(row.start);
    row.correlation = INT64_C(1000) * (step + 1) + row.start;
    row.start = step_ns(step, (int)row.start);
    row.end = step_ns(step, (int)row.end);
    fixture_launch(fixture, launch_ns, row);
}

static void open_steps(struct driver *driver, const char *step)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    for (int k = 0; k < STEPS; k++) {
        add_range(&fixture, .name = kept(memory_format("step %d", k)), .start = step_ns(k, 0),
                  .end = step_ns(k, 90));
        add_range(&fixture, .name = "layer 0", .start = step_ns(k, 1), .end = step_ns(k, 5));
        add_range(&fixture, .name = "layer 1", .start = step_ns(k, 6 + k), .end = step_ns(k, 20));
        add_work(&fixture, k, (struct fixture_row){"gemm", 10, 15, .stream = 7});
        add_work(&fixture, k, (struct fixture_row){"gemm", 12, 13, .device = 1, .stream = 9});
        add_work(&fixture, k, (struct fixture_row){"gemm", 16, 17, .stream = 8});
        add_work(&fixture, k, (struct fixture_row){"relu", 20, 22, .stream = 7});
        if (k != LACKING)
            add_work(&fixture, k, (struct fixture_row){"gemm", 30 + k, 40 + 2 * k, .stream = 7});
    }
    fixture_close(&fixture);
    driver_open(driver, WORDS(SAMPLE, "--iteration", step));
    viewer_resize(&driver->viewer, 80, 24);
}

static void select_at(struct driver *driver, enum event_kind kind, int64_t start_ns)
{
    const struct profile *profile = driver->viewer.trace->profiles.at[0];
    for (struct event event = {profile, 0}; event.id < profile->events.item.count; event.id++) {
        if (event_kind(event) == kind && event_span(event).start_ns == start_ns) {
            view_select(&driver->viewer.view, event);
            return;
        }
    }
    ck_abort_msg("nothing starts there");
}

static int64_t selected_ns(const struct driver *driver)
{
    ck_assert_ptr_nonnull(driver->viewer.view.cursor.event.profile);
    return event_span(driver->viewer.view.cursor.event).start_ns;
}

static struct span window_of(const struct driver *driver)
{
    return driver->viewer.view.viewport.window;
}

static void assert_window(const struct driver *driver, struct span before, int64_t shift_ns)
{
    ck_assert_int_eq(window_of(driver).start_ns, before.start_ns + shift_ns);
    ck_assert_int_eq(window_of(driver).end_ns, before.end_ns + shift_ns);
}

TEST(zoomed_in_a_brace_selects_the_same_occurrence_in_the_same_column)
{
    struct driver driver;
    open_steps(&driver, "1");
    select_at(&driver, EVENT_KERNEL, step_ns(1, 31));
    driver_press(&driver, "+ + +");
    struct span window = window_of(&driver);
    driver_press(&driver, "}");
    ck_assert_int_eq(selected_ns(&driver), step_ns(2, 32));
    assert_window(&driver, window, MS(101));
    ck_assert_uint_eq(iterations_shown(&driver.viewer).count, 0);

    assert_contains(driver_press(&driver, "}"), "step 3 has no 'gemm' no. 2");
    ck_assert_ptr_null(driver.viewer.view.cursor.event.profile);
    assert_window(&driver, window, MS(200));
    driver_press(&driver, "}");
    ck_assert_int_eq(selected_ns(&driver), step_ns(4, 34));
    assert_window(&driver, window, MS(303));

    select_at(&driver, EVENT_RANGE, step_ns(4, 10));
    driver_press(&driver, "{");
    ck_assert_int_eq(selected_ns(&driver), step_ns(3, 9));
    driver_close(&driver);
}

TEST(a_window_on_a_whole_step_stays_aligned_and_says_when_a_step_outgrows_it)
{
    struct driver driver;
    open_steps(&driver, "2");
    select_at(&driver, EVENT_RANGE, step_ns(2, 8));
    struct span window = window_of(&driver);
    driver_press(&driver, "} }");
    ck_assert_int_eq(selected_ns(&driver), step_ns(4, 10));
    assert_window(&driver, window, MS(200));
    ck_assert_uint_eq(iterations_shown(&driver.viewer).first, 4);
    ck_assert_uint_eq(iterations_shown(&driver.viewer).count, 1);

    assert_contains(driver_press(&driver, "}"),
                    "step 5 takes 250 ms, more than the window shows; O fits it");
    ck_assert_uint_eq(iterations_shown(&driver.viewer).count, 0);
    driver_press(&driver, "} B Enter");
    assert_window(&driver, window, MS(550));
    ck_assert_int_eq(integer_at(row_where(json_of("bookmark", "list", SAMPLE), "kind", "iteration"),
                                "iteration"),
                     6);
    driver_close(&driver);
}

TEST(from_a_gap_a_brace_goes_to_the_gap_before_the_same_kernel)
{
    struct driver driver;
    open_steps(&driver, "6");
    view_go_to_stretch(&driver.viewer.view, 0, 0, (struct span){step_ns(6, 22), step_ns(6, 36)},
                       true);
    driver_press(&driver, "{ {");
    ck_assert_ptr_null(driver.viewer.view.cursor.event.profile);
    ck_assert_int_eq(driver.viewer.view.cursor.time_ns, step_ns(4, (22 + 34) / 2));
    assert_contains(driver_press(&driver, "{"), "step 3 has no gap before 'gemm' no. 2");
    driver_close(&driver);
}

TEST(on_the_gpu_a_window_goes_with_the_work_of_a_host_that_runs_ahead)
{
    struct sim sim;
    struct driver driver;
    sim_open(&sim, SAMPLE);
    for (int k = 0; k < 12; k++) {
        sim_push(&sim, "step %d", k);
        sim_kernel(&sim, "gemm", MS(10));
        sim_kernel(&sim, "relu", MS(10));
        sim_pop(&sim);
    }
    sim_close(&sim);
    driver_open(&driver, WORDS(SAMPLE, "--iteration", "6"));
    int64_t gemm_ns = selected_ns(&driver);
    struct span window = window_of(&driver);
    select_at(&driver, EVENT_KERNEL, gemm_ns + MS(10));
    driver_press(&driver, "}");
    ck_assert_int_eq(selected_ns(&driver), gemm_ns + MS(30));
    assert_window(&driver, window, MS(20));
    ck_assert_uint_eq(iterations_shown(&driver.viewer).first, 7);
    ck_assert_uint_eq(iterations_shown(&driver.viewer).count, 1);
    driver_close(&driver);
}

TEST(angle_brackets_follow_a_name_over_a_gpu_and_then_to_the_next)
{
    struct driver driver;
    open_steps(&driver, "0");
    select_at(&driver, EVENT_KERNEL, step_ns(0, 10));
    struct span window = window_of(&driver);
    assert_contains(driver_press(&driver, "<"), "nothing earlier has this name: it is 1 of 23");
    assert_contains(driver_press(&driver, ">"), "2 of 23 on GPU 0");
    ck_assert_int_eq(selected_ns(&driver), step_ns(0, 16));
    assert_window(&driver, window, 0);
    assert_contains(driver_press(&driver, "> >"), "4 of 23 on GPU 0");
    assert_window(&driver, window, MS(110 - 30));

    select_at(&driver, EVENT_KERNEL, step_ns(7, 37));
    assert_contains(driver_press(&driver, ">"), "1 of 8 on GPU 1");
    assert_contains(driver_press(&driver, "<"), "23 of 23 on GPU 0");
    select_at(&driver, EVENT_RANGE, step_ns(2, 8));
    assert_contains(driver_press(&driver, "<"), "5 of 16");
    assert_selected(&driver, "layer 0 201");

    driver_press(&driver, "m 6ms Enter");
    select_at(&driver, EVENT_KERNEL, step_ns(2, 32));
    assert_contains(driver_press(&driver, ">"), "4 of 7 on GPU 0, filtered");
    ck_assert_int_eq(selected_ns(&driver), step_ns(4, 34));
    view_go_to_stretch(&driver.viewer.view, 0, 0, (struct span){step_ns(4, 60), step_ns(4, 80)},
                       true);
    assert_contains(driver_press(&driver, ">"), "no event is under the cursor");
    driver_close(&driver);
}

TEST(a_name_is_followed_into_the_next_file_of_a_job)
{
    struct driver driver;
    for (int rank = 0; rank < 2; rank++) {
        struct fixture fixture;
        fixture_open(&fixture, rank ? "b.sqlite" : "a.sqlite");
        add_kernel(&fixture, .name = rank ? "relu" : "gemm", .start = MS(1), .end = MS(2));
        add_kernel(&fixture, .name = rank ? "gemm" : "relu", .start = MS(3), .end = MS(4));
        fixture_close(&fixture);
    }
    driver_open(&driver, WORDS("a.sqlite", "b.sqlite"));
    select_at(&driver, EVENT_KERNEL, MS(1));
    assert_contains(driver_press(&driver, ">"), "1 of 1 on rank 1");
    ck_assert_int_eq(selected_ns(&driver), MS(3));
    driver_close(&driver);
}

/* The lowest row of the chart, in which each bar that there is shows. */
static const char *bars_of(const char *screen)
{
    return strchr(strstr(screen, "by step"), '\n') + 1 + strlen("  by step     ");
}

TEST(details_plot_the_same_occurrence_over_all_steps_with_a_gap_where_it_is_missing)
{
    struct driver driver;
    open_steps(&driver, "1");
    select_at(&driver, EVENT_KERNEL, step_ns(1, 31));
    const char *screen = driver_press(&driver, "Enter");
    assert_contains(line_with(screen, "by step"), "max    17.0 ms step 7");
    assert_contains(screen, "median 14.0 ms");
    assert_contains(line_with(screen, "↑ step 1 · 0.79× median"), "min    10.0 ms step 0");
    assert_contains(screen, "no. 2 of its step's 2 · in 7 of 8 steps");
    ck_assert(text_starts_with(bars_of(screen), "███ ███ ███     ███ ███ ███ ███ "));
    assert_contains(driver_press(&driver, "}"), "↑ step 2 · 0.86× median");
    /* Two steps then begin in each of the old ones, and every other has no kernel. */
    assert_contains(driver_press(&driver, ":marker Space layer Enter"), "of 16 steps");
    for (int size = 0; size < 30; size += 3) {
        viewer_resize(&driver.viewer, size, size / 2);
        driver_screen(&driver);
    }
    driver_close(&driver);
}

TEST(a_chart_of_more_steps_than_columns_keeps_a_long_and_a_short_outlier)
{
    struct sim sim;
    struct driver driver;
    sim_open(&sim, SAMPLE);
    for (int k = 0; k < 120; k++) {
        sim_push(&sim, "step %d", k);
        sim_kernel(&sim, "gemm", US(k == 4 ? 1600 : k == 10 ? 100 : 400));
        sim_pop(&sim);
    }
    sim_close(&sim);
    driver_open(&driver, WORDS(SAMPLE));
    viewer_resize(&driver.viewer, 80, 24);
    view_select(&driver.viewer.view, (struct event){driver.viewer.trace->profiles.at[0], 60});
    const char *screen = driver_press(&driver, "Enter");
    assert_contains(screen, "120 steps · bar: most unusual of 3");
    assert_contains(screen, "by step      █ ");
    ck_assert(text_starts_with(bars_of(screen), "▄█▄▁▄"));
    driver_close(&driver);
}

TEST(without_steps_details_plot_the_namesakes_in_order)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_kernel(&fixture, .name = "gemm", .start = MS(10), .end = MS(14), .stream = 7);
    add_kernel(&fixture, .name = "gemm", .start = MS(1), .end = MS(3), .stream = 8);
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    select_at(&driver, EVENT_KERNEL, MS(10));
    const char *screen = driver_press(&driver, "Enter");
    assert_contains(screen, "↑ no. 2 · 1.33× median");
    assert_contains(screen, "2.00 ms no. 1");
    assert_contains(screen, "2 of this name on this GPU");
    driver_close(&driver);
}
