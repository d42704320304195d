/* The tree, the details and the help, and how the panes share the screen and the cursor. */
#include "tui/driver.h"

/* The screen from the tree's title down. */
static const char *tree_on(const char *screen)
{
    const char *title = strstr(screen, "\n─ ");
    ck_assert_msg(title != NULL, "no tree in:\n%s", screen);
    return title;
}

static void assert_above(const char *text, const char *upper, const char *lower)
{
    assert_contains(text, upper);
    assert_contains(strstr(text, upper), lower);
    ck_assert_msg(strstr(text, upper) < strstr(text, lower), "%s is above %s:\n%s", lower, upper,
                  text);
}

TEST(the_tree_follows_the_timeline)
{
    struct driver driver;
    driver_open_whole_sample(&driver, ":1.11 Enter Tab");
    assert_tree_row(&driver, "gemm 120");
    const char *tree = tree_on(driver_press(&driver, "Tab Tab"));
    assert_tree_row(&driver, "wgrad 150");
    assert_above(tree, "backward", "wgrad");
    assert_contains(line_with(tree, "wgrad"), "20.0 ms");
    driver_close(&driver);
}

TEST(the_timeline_follows_the_tree)
{
    struct driver driver;
    driver_open_whole_sample(&driver, ":1.11 Enter Tab f t Down");
    assert_selected(&driver, "relu 132");
    driver_press(&driver, "Down");
    assert_selected(&driver, "backward 140");
    ck_assert_str_eq(driver_lane(&driver), "trainer 100 NVTX");
    driver_press(&driver, "Right Down Down");
    assert_selected(&driver, "scatter 172");
    ck_assert_str_eq(driver_lane(&driver), "GPU 1 compute 9");
    ck_assert_int_gt(driver.viewer.view.viewport.window.end_ns, SAMPLE_NS(172));
    driver_close(&driver);
}

TEST(right_unfolds_and_then_descends_and_left_goes_the_other_way)
{
    struct driver driver;
    driver_open_whole_sample(&driver, "t T g Down Left Down Down");
    assert_tree_row(&driver, "step 1 100");
    assert_lacks(driver_screen(&driver), "backward");
    assert_contains(driver_press(&driver, "Right"), "backward");
    driver_press(&driver, "l");
    assert_tree_row(&driver, "forward 110");
    driver_press(&driver, "Left");
    assert_tree_row(&driver, "step 1 100");
    assert_lacks(driver_press(&driver, "h"), "backward");
    assert_contains(driver_press(&driver, "Space"), "backward");
    driver_close(&driver);
}

TEST(the_tree_pages_through_many_rows_and_goes_to_either_end)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    for (int i = 0; i < 500; i++)
        add_range(&fixture, .name = "tick", .start = SAMPLE_NS(i), .end = SAMPLE_NS(i) + 10);
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "v t G");
    assert_selected(&driver, "tick 499");
    driver_press(&driver, "PgUp");
    ck_assert_int_lt(driver.viewer.view.cursor.time_ns, SAMPLE_NS(497));
    driver_press(&driver, "PgDn");
    assert_selected(&driver, "tick 499");
    driver_press(&driver, "g Down");
    assert_selected(&driver, "tick 0");
    driver_close(&driver);
}

TEST(the_merged_tree_gives_count_total_and_mean_and_keeps_the_selection)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.11 Enter Tab t T");
    const char *tree = tree_on(driver_screen(&driver));
    assert_contains(tree, "this step · merged");
    assert_above(line_with(tree, "forward"), " 1  20.0 ms", "12.0 ms");
    tree = tree_on(driver_press(&driver, "v"));
    assert_contains(tree, "whole run · merged");
    assert_above(line_with(tree, "forward"), " 3  60.0 ms", "36.0 ms");
    assert_contains(line_with(tree, "›"), "gemm");
    const char *forward = line_with(tree_on(driver_press(&driver, "s")), "forward");
    assert_above(forward, " 3 ", "60.0 ms");
    assert_above(forward, "60.0 ms", "20.0 ms");
    assert_contains(driver_press(&driver, "v"), "─ tree · in order");
    assert_tree_row(&driver, "gemm 120");
    driver_close(&driver);
}

TEST(sorting_puts_the_costliest_sibling_first)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.11 Enter Tab t T");
    assert_above(tree_on(driver_press(&driver, "v")), "backward", "forward");
    assert_above(tree_on(driver_press(&driver, "s")), "forward", "backward");
    const char *tree = tree_on(driver_press(&driver, "s"));
    assert_contains(tree, "by CPU");
    assert_above(tree, "backward", "forward");
    driver_close(&driver);
}

TEST(maximise_gives_the_screen_to_the_pane_in_focus)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_lacks(driver_press(&driver, "T"), "─ this step");
    assert_lacks(driver_press(&driver, "t"), "compute 9");
    assert_above(driver_press(&driver, "T"), "compute 9", "─ this step");
    driver_close(&driver);
}

TEST(details_give_the_grid_the_launch_and_the_path_and_follow_the_cursor)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.11 Enter Tab");
    const char *details = strstr(driver_press(&driver, "Enter"), "─ details");
    assert_contains(details, SAMPLE_GEMM);
    assert_contains(line_with(details, "grid"), "64×2×1");
    assert_contains(line_with(details, "cudaLaunchKernel"), "8.00 ms");
    assert_contains(line_with(details, "NVTX"), "step 1 › forward");
    assert_contains(line_with(driver_press(&driver, "Tab"), "─ details"), "relu");
    assert_lacks(driver_press(&driver, "Enter"), "─ details");
    driver_close(&driver);
}

TEST(details_wrap_a_long_name_to_its_end)
{
    struct buffer name = {0};
    struct fixture fixture;
    struct driver driver;
    buffer_add(&name, "void reduce<");
    for (int i = 0; i < 300; i++)
        buffer_format(&name, "argument%d, ", i);
    buffer_add(&name, "TheLastOne>()");
    fixture_open(&fixture, SAMPLE);
    add_kernel(&fixture, .name = kept(buffer_take(&name)), .start = 0, .end = 1000);
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    assert_contains(driver_press(&driver, "/reduce Enter Enter t G"), "TheLastOne");
    driver_close(&driver);
}

TEST(d_switches_between_short_and_full_names)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.11 Enter Tab f");
    assert_lacks(driver_screen(&driver), "blas::");
    const char *screen = driver_press(&driver, "d");
    assert_contains(line_with(screen, "compute 7"), SAMPLE_GEMM);
    assert_contains(tree_on(screen), SAMPLE_GEMM);
    assert_lacks(driver_press(&driver, "d"), "blas::");
    driver_close(&driver);
}

TEST(help_lists_every_action_whole)
{
    struct driver driver;
    driver_open_sample(&driver, "?");
    viewer_resize(&driver.viewer, 200, 100);
    const char *help = driver_screen(&driver);
    for (const struct action_entry *entry = action_entries; entry->help; entry++)
        assert_contains(help, entry->help);
    driver_close(&driver);
}

TEST(help_gives_the_keys_of_the_keymap_in_force)
{
    struct driver driver;
    sample_write(SAMPLE);
    write_text_file("mine", "bind global F7 fit-all\nbind global F9 help\nunbind global ?\n");
    driver_open(&driver, WORDS(SAMPLE, "--keymap", "mine"));
    assert_lacks(driver_screen(&driver), "? help");
    assert_contains(line_with(driver_press(&driver, "F9"), "fit everything"), "F7");
    driver_close(&driver);
}

TEST(q_closes_what_is_open_before_it_quits_and_capital_q_does_not_wait)
{
    struct driver driver;
    driver_open_sample(&driver, "Tab Enter ?");
    assert_lacks(driver_press(&driver, "q"), "fit everything");
    assert_lacks(driver_press(&driver, "q"), "─ details");
    ck_assert(!driver.viewer.quit);
    driver_press(&driver, "q");
    ck_assert(driver.viewer.quit);
    driver_close(&driver);
    driver_open_sample(&driver, "? Q");
    ck_assert(driver.viewer.quit);
    driver_close(&driver);
}

TEST(a_key_that_does_nothing_points_to_the_help)
{
    struct driver driver;
    driver_open_sample(&driver, "F11");
    assert_contains(line_with(driver_screen(&driver), "F11"), "?");
    driver_close(&driver);
}

TEST(a_tree_action_at_the_prompt_leaves_the_tree_where_its_key_does)
{
    struct driver driver;
    driver_open_sample(&driver, "G t Left t");
    const char *by_key = driver_screen(&driver);
    driver_close(&driver);
    driver_open(&driver, WORDS(SAMPLE));
    ck_assert_str_eq(driver_press(&driver, "G :fold Enter"), by_key);
    driver_close(&driver);
}
