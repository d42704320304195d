/* The keys that go from step to step, and the lists of steps and of search results. */
#include "support/inspect.h"
#include "tui/driver.h"

#define header_after(driver, keys) line_with(driver_press(driver, keys), SAMPLE)

TEST(braces_step_through_iterations_and_stop_at_the_ends)
{
    struct driver driver;
    driver_open_whole_sample(&driver, ":1.15s Enter");
    assert_contains(header_after(&driver, "{"), "step 0 · 100 ms");
    assert_contains(driver_press(&driver, "{"), "no earlier iteration");
    assert_contains(header_after(&driver, "}"), "step 1 · 100 ms");
    assert_tree_row(&driver, "step 1 100");
    struct span window = driver.viewer.view.viewport.window;
    ck_assert(window.start_ns <= SAMPLE_NS(100) && window.end_ns >= SAMPLE_NS(200) &&
              span_length(window) < 150 * MILLISECOND_NS);
    assert_contains(driver_press(&driver, "} }"), "no later iteration");
    assert_contains(header_after(&driver, "{"), "step 1");
    assert_contains(header_after(&driver, "`"), "step 2");
    driver_close(&driver);
}

TEST(the_slowest_key_goes_down_the_periods_past_the_warm_up)
{
    static const int starts[] = {0, 500, 520, 560, 580, 610, 630};
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    for (int i = 0; i < (int)LENGTH(starts); i++)
        add_range(&fixture, .name = kept(memory_format("step %d", i)),
                  .start = SAMPLE_NS(starts[i]), .end = SAMPLE_NS(starts[i] + 15 - i));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    const char *header = header_after(&driver, "0 :1.1 Enter");
    assert_contains(header, "7 steps");
    assert_contains(header, "slowest: step 2");
    assert_contains(header_after(&driver, "O"), "step 2 · 40.0 ms · 2.0× median");
    assert_contains(header_after(&driver, "O"), "step 4 · 30.0 ms · 1.5× median");
    assert_contains(header_after(&driver, "} O"), "step 2");
    assert_contains(line_with(driver_press(&driver, "i"), "warm-up"), "█");
    assert_contains(header_after(&driver, "Down Enter"), "step 3");
    ck_assert_ptr_null(pane_at(&driver.viewer, PLACE_PANEL));
    driver_close(&driver);
}

TEST(without_iterations_their_keys_say_why)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_range(&fixture, .name = "setup", .start = SAMPLE_NS(0), .end = SAMPLE_NS(5));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    for (const char *const *key = WORDS("{", "}", "O", "i"); *key; key++)
        assert_contains(driver_press(&driver, *key), "no iterations");
    driver_close(&driver);
}

TEST(a_marker_typed_at_the_prompt_holds_at_once_and_is_kept)
{
    struct driver driver;
    driver_open_sample(&driver, "} } :marker Space backward Enter");
    assert_contains(header_after(&driver, "O"), "step 0");
    assert_selected(&driver, "backward 40");
    assert_contains(text_of_file(SAMPLE ".nsyscope/session.json"), "\"backward\"");
    assert_contains(header_after(&driver, ":marker Space '' Enter O"), "step 0");
    assert_selected(&driver, "step 0 0");
    driver_close(&driver);
}

TEST(a_report_on_an_iteration_is_not_run_again_once_a_marker_has_replaced_that)
{
    struct driver driver;
    driver_open_sample(&driver, ":iteration Space 2 Enter r Down Down Down Down Down Enter");
    assert_contains(driver_press(&driver, "v"), "overlap of step 2 · by iteration");
    assert_contains(driver_press(&driver, ":marker Space step Space 1 Enter v"),
                    "run the report again");
    driver_close(&driver);
}

TEST(the_search_list_starts_at_the_cursor_and_moves_it)
{
    struct driver driver;
    driver_open_whole_sample(&driver, ":1.1s Enter F scatter Enter");
    assert_selected(&driver, "scatter 172");
    ck_assert_str_eq(driver_lane(&driver), "GPU 1 compute 9");
    driver_press(&driver, "Down Enter");
    assert_selected(&driver, "scatter 272");
    assert_tree_row(&driver, "scatter 272");
    driver_press(&driver, "`");
    ck_assert_int_eq(driver.viewer.view.cursor.time_ns, SAMPLE_NS(100));
    assert_contains(driver_press(&driver, "F nonesuch Enter"), "nothing in scope matches");
    driver_close(&driver);
}

TEST(a_marker_that_a_script_sets_shows_without_a_restart)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    run_well("report", "iterations", SAMPLE, "--marker", "backward", "--keep-marker");
    ck_assert(viewer_poll(&driver.viewer));
    assert_contains(header_after(&driver, "O"), "step 0");
    assert_selected(&driver, "backward 40");
    driver_close(&driver);
}

TEST(an_unnumbered_step_in_which_one_rank_stalls_is_still_one_iteration)
{
    run_well("demo", "-o", "demo.sqlite");
    json_t *report = json_of("report", "iterations", "demo.sqlite", "--marker", "forward");
    ck_assert_uint_eq(rows_in(report), 40);
    ck_assert_int_eq(integer_at(row_at(report, 12), "kernels"),
                     integer_at(row_at(report, 5), "kernels"));
}

TEST(the_list_keeps_its_bars_in_80_columns_with_long_names)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    for (int i = 0; i < 6; i++)
        add_range(
            &fixture, .name = kept(memory_format("a rather long name for training step %d", i)),
            .start = SAMPLE_NS(i ? 500 + 20 * i : 0), .end = SAMPLE_NS(i ? 515 + 20 * i : 15));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    viewer_resize(&driver.viewer, 80, 24);
    assert_contains(line_with(driver_press(&driver, "i"), "warm-up"), "████████");
    driver_close(&driver);
}
