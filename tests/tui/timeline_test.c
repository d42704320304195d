/* Moving through time and from lane to lane. */
#include "tui/driver.h"

#define AT_GEMM_OF_STEP_1 ":1.12 Enter"

static struct span window_of(const struct driver *driver)
{
    return driver->viewer.view.viewport.window;
}

static int64_t time_of(const struct driver *driver)
{
    return driver->viewer.view.cursor.time_ns;
}

static void assert_fits(const struct driver *driver, int from_ms, int to_ms)
{
    struct span window = window_of(driver);
    ck_assert_int_le(window.start_ns, SAMPLE_NS(from_ms));
    ck_assert_int_ge(window.end_ns, SAMPLE_NS(to_ms));
    ck_assert_int_lt(span_length(window), MILLISECOND_NS * (to_ms - from_ms) * 3 / 2);
}

TEST(first_view_fits_a_typical_step_with_the_cursor_on_its_heaviest_kernel)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_fits(&driver, 100, 190);
    assert_selected(&driver, "wgrad 150");
    ck_assert_str_eq(driver_lane(&driver), "GPU 0 compute 7");
    assert_contains(line_with(driver_screen(&driver), "compute 7"), "▸");
    assert_lacks(line_with(driver_screen(&driver), "compute 9"), "▸");
    driver_close(&driver);
}

TEST(a_range_from_long_before_the_capture_does_not_squeeze_the_first_view)
{
    struct fixture fixture;
    struct driver driver;
    sample_open(&fixture, SAMPLE);
    add_range(&fixture, .name = "training", .start = -300 * SECOND_NS, .end = SAMPLE_NS(290));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    assert_fits(&driver, 100, 190);
    driver_press(&driver, "0");
    assert_fits(&driver, 2, 277);
    driver_close(&driver);
}

TEST(trim_only_sets_the_first_window_of_the_viewer)
{
    struct driver driver;
    sample_write(SAMPLE);
    driver_open(&driver, WORDS(SAMPLE, "--trim", "1.1", "1.2"));
    assert_fits(&driver, 100, 200);
    driver_press(&driver, "0 /wgrad Enter n");
    assert_fits(&driver, 2, 277);
    assert_selected(&driver, "wgrad 250");
    driver_close(&driver);
}

TEST(arrows_move_the_cursor_and_take_the_window_along_at_its_edge)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f :1.125 Enter");
    struct span before = window_of(&driver);
    driver_press(&driver, "Right Right");
    int64_t later_ns = time_of(&driver);
    ck_assert_int_gt(later_ns, SAMPLE_NS(125));
    driver_press(&driver, "Left");
    ck_assert_int_lt(time_of(&driver), later_ns);
    ck_assert_int_eq(window_of(&driver).start_ns, before.start_ns);
    for (int i = 0; i < 120; i++)
        driver_press(&driver, "Right");
    ck_assert_int_gt(time_of(&driver), before.end_ns);
    ck_assert_int_gt(window_of(&driver).end_ns, time_of(&driver));
    ck_assert_int_eq(span_length(window_of(&driver)), span_length(before));
    driver_close(&driver);
}

TEST(a_page_moves_most_of_a_window_and_back)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f");
    struct span before = window_of(&driver);
    driver_press(&driver, "PgDn");
    ck_assert_int_gt(window_of(&driver).start_ns, before.start_ns + span_length(before) / 2);
    ck_assert_int_le(window_of(&driver).start_ns, before.end_ns);
    driver_press(&driver, "S-Left");
    ck_assert_int_eq(window_of(&driver).start_ns, before.start_ns);
    driver_close(&driver);
}

TEST(zoom_keeps_the_cursor_at_its_time_and_in_its_column)
{
    struct driver driver;
    driver_open_whole_sample(&driver, AT_GEMM_OF_STEP_1);
    const struct viewport *viewport = &driver.viewer.view.viewport;
    int64_t length_ns = span_length(viewport->window);
    int column = viewport_column_of(viewport, SAMPLE_NS(120));
    driver_press(&driver, "+ + +");
    ck_assert_int_lt(span_length(viewport->window), length_ns / 2);
    ck_assert_int_eq(time_of(&driver), SAMPLE_NS(120));
    ck_assert_int_eq(viewport_column_of(viewport, SAMPLE_NS(120)), column);
    driver_press(&driver, "- - -");
    ck_assert_int_lt(llabs(span_length(viewport->window) - length_ns), 100);
    assert_selected(&driver, "gemm 120");
    driver_close(&driver);
}

TEST(tab_visits_each_event_of_the_lane_in_turn)
{
    static const char *const events[] = {"relu 132", "wgrad 150", "gemm 220", "relu 232",
                                         "wgrad 250"};
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f");
    for (size_t i = 0; i < LENGTH(events); i++) {
        driver_press(&driver, "Tab");
        assert_selected(&driver, events[i]);
    }
    assert_contains(driver_press(&driver, "Tab"), "nothing later");
    assert_selected(&driver, "wgrad 250");
    driver_press(&driver, "BTab BTab");
    assert_selected(&driver, "gemm 220");
    driver_close(&driver);
}

TEST(the_event_under_the_cursor_is_selected_without_a_tab)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_kernel(&fixture, .name = "first", .start = SAMPLE_NS(0), .end = SAMPLE_NS(10));
    add_kernel(&fixture, .name = "second", .start = SAMPLE_NS(20), .end = SAMPLE_NS(30));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "g");
    assert_selected(&driver, "first 0");
    driver_press(&driver, "Tab");
    assert_selected(&driver, "second 20");
    driver_close(&driver);
}

TEST(f_fits_the_selection_and_0_fits_everything)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f");
    assert_fits(&driver, 120, 130);
    driver_press(&driver, "0");
    assert_fits(&driver, 2, 277);
    assert_selected(&driver, "gemm 120");
    driver_close(&driver);
}

TEST(start_and_end_keep_the_zoom)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f");
    int64_t length_ns = span_length(window_of(&driver));
    driver_press(&driver, "G");
    ck_assert_int_ge(time_of(&driver), SAMPLE_NS(270));
    driver_press(&driver, "g");
    ck_assert_int_le(time_of(&driver), SAMPLE_NS(2));
    ck_assert_int_eq(span_length(window_of(&driver)), length_ns);
    driver_close(&driver);
}

TEST(link_leads_from_a_kernel_to_its_launch_and_back)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f o");
    assert_selected(&driver, "cudaLaunchKernel 112");
    ck_assert_str_eq(driver_lane(&driver), "trainer 100 CUDA API");
    driver_press(&driver, "o");
    assert_selected(&driver, "gemm 120");
    ck_assert_str_eq(driver_lane(&driver), "GPU 0 compute 7");
    driver_close(&driver);
}

TEST(link_leads_from_a_range_to_its_gpu_work_and_back)
{
    struct driver driver;
    driver_open_whole_sample(&driver, "/forward Enter Escape o");
    assert_contains(driver_lane(&driver), "GPU 0");
    ck_assert_int_eq(time_of(&driver), SAMPLE_NS(20));
    driver_press(&driver, "o");
    assert_selected(&driver, "forward 10");
    ck_assert_str_eq(driver_lane(&driver), "trainer 100 NVTX");
    driver_close(&driver);
}

TEST(link_stays_and_says_why_where_there_is_no_launch)
{
    struct driver driver;
    driver_open_sample(&driver, "/memset Enter Escape o");
    assert_selected(&driver, "memset 7");
    assert_contains(buffer_text(&driver.viewer.message.text), "launch");
    driver_close(&driver);
}

TEST(up_and_down_change_the_lane_and_keep_the_time)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " Down");
    assert_contains(driver_lane(&driver), "GPU 1");
    assert_contains(line_with(driver_screen(&driver), "GPU 1"), "▸");
    driver_press(&driver, "Up");
    assert_selected(&driver, "gemm 120");
    driver_press(&driver, "S-Down S-Down");
    ck_assert_str_eq(driver_lane(&driver), "trainer 100 CUDA API");
    driver_press(&driver, "S-Up S-Up");
    assert_contains(line_with(driver_screen(&driver), "– GPU 0"), "▸");
    ck_assert_int_eq(time_of(&driver), SAMPLE_NS(120));
    driver_close(&driver);
}

TEST(space_folds_a_group_to_one_row_and_a_link_opens_it_again)
{
    struct driver driver;
    driver_open_sample(&driver, "S-Up");
    assert_lacks(driver_press(&driver, "Space"), "compute 7");
    assert_contains(driver_press(&driver, "Space"), "compute 7");
    assert_contains(line_with(driver_press(&driver, "Space /wgrad Enter"), "compute 7"), "▸");
    driver_close(&driver);
}

TEST(an_idle_lane_says_for_how_long_and_where_the_thread_is)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.142 Enter");
    assert_selected(&driver, "");
    assert_contains(driver_screen(&driver), "GPU 0 compute 7 · idle for 16.0 ms");
    assert_contains(driver_screen(&driver), "step 1 › backward");
    driver_close(&driver);
}

TEST(time_mode_labels_the_ruler_by_the_clock_or_from_the_window)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f");
    assert_contains(line_with(driver_screen(&driver), "▼"), "▼1.12");
    const char *ruler = line_with(driver_press(&driver, "a"), "▼");
    assert_lacks(ruler, "▼1.12");
    assert_contains(ruler, " ms");
    assert_contains(line_with(driver_press(&driver, "a"), "▼"), "▼1.12");
    driver_close(&driver);
}

TEST(dragging_pans_the_window_with_the_pointer)
{
    struct driver driver;
    driver_open_sample(&driver, AT_GEMM_OF_STEP_1 " f");
    int64_t tenth_ns = viewport_column(&driver.viewer.view.viewport, 10).start_ns;
    viewer_point(&driver.viewer, (struct pointer){POINTER_PRESS, 70, 8});
    viewer_point(&driver.viewer, (struct pointer){POINTER_DRAG, 60, 8});
    viewer_point(&driver.viewer, (struct pointer){POINTER_RELEASE, 60, 8});
    ck_assert_int_eq(window_of(&driver).start_ns, tenth_ns);
    driver_close(&driver);
}

TEST(the_overview_of_a_job_has_the_work_of_every_rank)
{
    struct fixture fixture;
    for (int64_t rank = 0; rank < 2; rank++) {
        fixture_open(&fixture, rank ? "b.sqlite" : "a.sqlite");
        add_range(&fixture, .name = "all", .start = 0, .end = 2000);
        add_launch(&fixture, 1, .name = "work", .start = 10 + rank * 1000,
                   .end = 1000 + rank * 1000);
        fixture_close(&fixture);
    }
    const char *screen = output_of("render", "a.sqlite", "b.sqlite");
    assert_lacks(strchr(line_with(screen, "whole run  "), '['), "   ");
}
