/* The filter, the minimum duration and the : prompt, and the editing that they share. */
#include "tui/driver.h"

static const char *line_after(struct driver *driver, const char *keys)
{
    driver_press(driver, keys);
    return buffer_text(&driver->viewer.prompt.line);
}

TEST(the_filter_applies_as_it_is_typed_and_escape_takes_it_back)
{
    struct driver driver;
    driver_open_whole_sample(&driver, "");
    assert_contains(driver_screen(&driver), "wgrad");
    assert_contains(line_with(driver_press(&driver, "/RELU"), SAMPLE), "3 events");
    assert_lacks(driver_screen(&driver), "wgrad");
    assert_contains(driver_press(&driver, "Escape"), "wgrad");
    ck_assert_ptr_null(driver.viewer.scope.filter);
    driver_close(&driver);
}

TEST(cancelling_a_new_filter_brings_back_the_old_one)
{
    struct driver driver;
    driver_open_sample(&driver, "/relu Enter /gemm Escape");
    assert_contains(line_with(driver_screen(&driver), SAMPLE), "relu");
    assert_lacks(line_with(driver_press(&driver, "Escape"), SAMPLE), "relu");
    driver_close(&driver);
}

TEST(n_goes_from_match_to_match_and_round_the_end)
{
    struct driver driver;
    driver_open_whole_sample(&driver, "/scatter Enter");
    assert_selected(&driver, "scatter 72");
    ck_assert_str_eq(driver_lane(&driver), "GPU 1 compute 9");
    driver_press(&driver, "n n");
    assert_selected(&driver, "scatter 272");
    assert_contains(driver_press(&driver, "n"), "first match");
    assert_selected(&driver, "scatter 72");
    assert_contains(driver_press(&driver, "N"), "last match");
    driver_press(&driver, "N");
    assert_selected(&driver, "scatter 172");
    assert_tree_row(&driver, "scatter 172");
    driver_close(&driver);
}

TEST(no_filter_and_no_match_are_each_said)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_contains(driver_press(&driver, "n"), "no filter");
    assert_contains(driver_press(&driver, "/zebra Enter"), "nothing matches");
    driver_close(&driver);
}

TEST(the_filter_can_be_a_pattern_and_a_bad_one_keeps_the_prompt_open)
{
    struct driver driver;
    driver_open_sample(&driver, "/ C-r (relu|wgrad Enter");
    ck_assert_ptr_nonnull(driver.viewer.prompt.question);
    assert_contains(driver_screen(&driver), "parenthesis");
    assert_contains(line_with(driver_press(&driver, ") Enter"), SAMPLE), "6 events");
    driver_close(&driver);
}

TEST(minimum_duration_hides_shorter_events_from_tab)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.11 Enter Tab m 2.5 Space ms Enter Tab");
    assert_selected(&driver, "wgrad 150");
    assert_lacks(driver_screen(&driver), "relu");
    driver_press(&driver, "m BSpace Enter BTab");
    assert_selected(&driver, "relu 132");
    driver_close(&driver);
}

TEST(a_duration_that_cannot_be_read_keeps_the_prompt_open)
{
    struct driver driver;
    driver_open_sample(&driver, "m soon Enter");
    ck_assert_ptr_nonnull(driver.viewer.prompt.question);
    assert_contains(buffer_text(&driver.viewer.message.text), "soon");
    ck_assert_int_eq(driver.viewer.scope.min_duration_ns, 0);
    driver_close(&driver);
}

TEST(a_time_at_the_prompt_goes_there_or_gives_the_valid_range)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.16s Enter");
    ck_assert_int_eq(driver.viewer.view.cursor.time_ns, SAMPLE_NS(160));
    assert_selected(&driver, "wgrad 150");
    driver_press(&driver, ":+65ms Enter");
    assert_selected(&driver, "gemm 220");
    assert_contains(driver_press(&driver, ":9s Enter"), "1s to 1.29s");
    driver_close(&driver);
}

TEST(the_prompt_runs_a_command_on_the_open_profile)
{
    struct driver driver;
    driver_open_sample(&driver, ":info Enter");
    assert_contains(line_with(driver_screen(&driver), "NVTX ranges"), "9");
    assert_contains(driver_press(&driver, "q"), "─ this step");
    assert_contains(driver_press(&driver, ":frobnicate Enter"), "no command 'frobnicate'");
    driver_close(&driver);
}

TEST(the_prompt_sets_a_scope_flag_and_runs_an_action)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_lacks(driver_press(&driver, ":gpu Space 1 Enter"), "compute 7");
    assert_contains(driver_press(&driver, ":gpu Space 5 Enter"), "GPU 5");
    assert_contains(driver_press(&driver, "Escape :gpu Enter"), "compute 7");
    assert_contains(driver_press(&driver, ":tree-mode Enter"), "whole run · merged");
    driver_press(&driver, ":q Enter");
    ck_assert(driver.viewer.quit);
    driver_close(&driver);
}

TEST(tab_completes_as_far_as_the_candidates_agree)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    ck_assert_str_eq(line_after(&driver, ":zo Tab"), "zoom-");
    assert_contains(line_with(driver_screen(&driver), "zoom-in"), "zoom-out");
    ck_assert_str_eq(line_after(&driver, "o Tab"), "zoom-out ");
    ck_assert_str_eq(line_after(&driver, "C-u tree Space --me Tab"), "tree --merge ");
    driver_close(&driver);
}

TEST(a_completed_action_runs)
{
    struct driver driver;
    driver_open_sample(&driver, ":full-n Tab Enter");
    ck_assert(driver.viewer.view.full_names);
    driver_close(&driver);
}

TEST(each_prompt_has_its_own_history)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.1 Enter /relu Enter :1.2 Enter");
    ck_assert_str_eq(line_after(&driver, ": Up"), "1.2");
    ck_assert_str_eq(line_after(&driver, "Up"), "1.1");
    ck_assert_str_eq(line_after(&driver, "Up"), "1.1");
    ck_assert_str_eq(line_after(&driver, "Down"), "1.2");
    ck_assert_str_eq(line_after(&driver, "Down"), "");
    ck_assert_str_eq(line_after(&driver, "Escape Escape / Up"), "relu");
    driver_close(&driver);
}

TEST(a_refused_line_is_in_the_history_once)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.1 Enter :nonsense Enter Enter Escape");
    ck_assert_str_eq(line_after(&driver, ": Up"), "nonsense");
    ck_assert_str_eq(line_after(&driver, "Up"), "1.1");
    driver_close(&driver);
}

TEST(the_line_is_edited_by_whole_characters)
{
    static const char *const steps[][2] = {
        {":one Space 行列", "one 行列"},
        {"Left x", "one 行x列"},
        {"Right e\xcc\x81 BSpace", "one 行x列"},
        {"Home Delete", "ne 行x列"},
        {"End C-w", "ne "},
        {"two Left C-u", "o"},
    };
    struct driver driver;
    driver_open_sample(&driver, "");
    for (size_t i = 0; i < LENGTH(steps); i++)
        ck_assert_str_eq(line_after(&driver, steps[i][0]), steps[i][1]);
    driver_close(&driver);
}
