/* Bookmarks, ranges and named filters in the viewer, and the view that they bring back. */
#include "base/file.h"
#include "session/folder.h"
#include "support/inspect.h"
#include "tui/driver.h"

TEST(a_bookmark_is_offered_a_name_that_says_where_it_is)
{
    struct driver driver;
    driver_open_sample(
        &driver,
        ":1.02s Enter B Enter [ Tab ] B Enter Escape :iteration Space 1 Enter B Enter B Enter");
    const json_t *list = json_of("bookmark", "list", SAMPLE);
    ck_assert_str_eq(column_of(list, "name"),
                     "14.0 ms at 1.020 s, gemm at 1.020 s, step 1, step 1 (2)");
    ck_assert_str_eq(column_of(list, "kind"), "range, point, iteration, iteration");
    const char *screen = driver_press(&driver, "0");
    assert_contains(line_with(screen, "3 steps   "), "◆");
    assert_contains(line_with(screen, "╷"), "◆");
    driver_close(&driver);
}

TEST(brackets_show_the_length_and_the_contents_of_a_range)
{
    struct driver driver;
    driver_open_sample(&driver, ":1.02s Enter [ Tab Tab");
    assert_contains(line_with(driver_press(&driver, "]"), "range 50.0 ms"), "3 GPU operations");
    assert_span(viewer_range(&driver.viewer), SAMPLE_NS(20), SAMPLE_NS(70));
    assert_lacks(driver_press(&driver, "Escape"), "range 50.0 ms");
    driver_close(&driver);
}

TEST(comma_and_full_stop_go_round_the_bookmarks_and_the_backtick_returns)
{
    struct driver driver;
    driver_open_whole_sample(&driver, "");
    assert_contains(driver_press(&driver, "."), "there are no bookmarks");
    driver_press(
        &driver,
        ":1.02s Enter B a Enter :1.15s Enter B b Enter :1.232s Enter B c Enter :1.12s Enter .");
    assert_selected(&driver, "wgrad 150");
    driver_press(&driver, ". .");
    assert_selected(&driver, "gemm 20");
    driver_press(&driver, ",");
    assert_selected(&driver, "relu 232");
    driver_press(&driver, "` ` ` `");
    assert_selected(&driver, "gemm 120");
    driver_close(&driver);
}

TEST(the_list_renames_annotates_removes_undoes_and_copies)
{
    struct driver driver;
    session_write_sample();
    run_well("bookmark", "add", "last", SAMPLE, "--iteration", "2");
    driver_open(&driver, WORDS(SAMPLE));
    assert_contains(driver_press(&driver, "' r last Enter"), "already");
    driver_press(&driver, "C-u too Space slow Enter e , Space twice Enter y");
    assert_contains(driver.viewer.clipboard, "/" SESSION " --bookmark 'too slow'");
    ck_assert_str_eq(column_of(json_of("bookmark", "list", SAMPLE), "note"), "look here, twice, ");
    assert_contains(driver_press(&driver, "x"), "u brings it back");
    ck_assert_str_eq(bookmark_names(SAMPLE), "last");
    assert_contains(driver_press(&driver, "u"), "undid removing 'too slow'");
    assert_contains(line_with(driver_press(&driver, "} g Enter"), SAMPLE), "step 1 · 100 ms");
    assert_selected(&driver, "step 1 100");
    driver_close(&driver);
}

TEST(a_note_of_several_lines_keeps_them_when_it_is_added_to)
{
    struct driver driver;
    session_write_sample();
    run_well("bookmark", "note", "slow", "one\ntwo\033[2J", SAMPLE);
    driver_open(&driver, WORDS(SAMPLE, "--bookmark", "slow"));
    assert_lacks(driver_press(&driver, "e !"), "\033");
    driver_press(&driver, "Enter");
    ck_assert_str_eq(column_of(json_of("bookmark", "list", SAMPLE), "note"), "one\ntwo\033[2J!");
    driver_close(&driver);
}

TEST(a_list_keeps_its_row_when_another_writer_adds_one_above)
{
    struct driver driver;
    session_write_sample();
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "'");
    run_well("bookmark", "add", "earlier", SAMPLE, "--iteration", "0");
    ck_assert(viewer_poll(&driver.viewer));
    assert_contains(driver_press(&driver, "x"), "removed 'slow'");
    ck_assert_str_eq(bookmark_names(SAMPLE), "earlier");
    driver_close(&driver);
}

/* A refused name reads the folder again, and the list must not be left behind it. */
TEST(the_key_that_removes_takes_the_row_that_is_shown)
{
    struct driver driver;
    session_write_sample();
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "' B");
    run_well("bookmark", "add", "earlier", SAMPLE, "--iteration", "0");
    assert_contains(driver_press(&driver, "earlier Enter"), "already");
    driver_press(&driver, "Escape x");
    ck_assert_str_eq(bookmark_names(SAMPLE), "earlier");
    driver_close(&driver);
}

TEST(a_filter_is_saved_by_name_and_applied_from_its_list)
{
    struct driver driver;
    driver_open_sample(&driver, "");
    assert_contains(driver_press(&driver, "*"), "no filter to save");
    driver_press(&driver, "/grad Enter m 5ms Enter * long Enter Escape");
    ck_assert(!scope_is_filtered(&driver.viewer.scope));
    assert_contains(line_with(driver_press(&driver, "&"), "long"), "grad");
    driver_press(&driver, "Enter");
    ck_assert_str_eq(driver.viewer.scope.filter, "grad");
    ck_assert_int_eq(driver.viewer.scope.min_duration_ns, 5 * MILLISECOND_NS);
    driver_close(&driver);
}

/* Redrawing clears the message, which is no part of the view. */
static void assert_view_comes_back(const char *profile, const char *keys)
{
    struct driver driver;
    struct error error;
    file_remove_tree("notes");
    driver_open(&driver, WORDS(profile, "--session", "notes"));
    driver_press(&driver, keys);
    const char *saved = driver_press(&driver, "B here Enter C-l");
    ck_assert(state_save(&driver.viewer, &error));
    const char *console[3] = {
        driver_press(&driver, "Escape Escape Escape 0 v d Down Space G . C-l")};
    driver_close(&driver);
    for (size_t i = 1; i < LENGTH(console); i++) {
        driver_open(&driver, i == 1 ? WORDS("notes", "--bookmark", "here") : WORDS("notes"));
        console[i] = driver_press(&driver, "C-l");
        driver_close(&driver);
    }
    static const char *const ways[] = {"by key", "by --bookmark", "on resuming"};
    for (size_t i = 0; i < LENGTH(console); i++)
        ck_assert_msg(!strcmp(console[i], saved), "'%s' %s:\n%s\ncame back as\n%s", keys, ways[i],
                      saved, console[i]);
}

static const char *const views[] = {"O",
                                    "O Tab Tab + + a d",
                                    "O v t Down Right Down",
                                    "O v v t Down Right Down",
                                    "P Down Down H Down ) U",
                                    "O v s s t Down Down T",
                                    "Tab Tab Enter",
                                    "t Down Down Enter",
                                    "Tab [ Tab Tab ] Left",
                                    "Tab [ Tab Tab",
                                    "O /gemm Enter m 5us Enter",
                                    "Up Tab Tab f",
                                    "Up Up Space Down Down",
                                    "O Up Up Up Up Up Up Up Up Up Up Tab",
                                    "} } :nvtx Space forward Enter",
                                    ":iteration Space 0-2 Enter Right"};

TEST(a_bookmark_and_a_resumed_view_give_the_screen_that_was_saved)
{
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(views); i++)
        assert_view_comes_back(SAMPLE, views[i]);
}

CORPUS_TEST(saved_screens_come_back_on_a_real_profile)
{
    for (size_t i = 0; i < LENGTH(views); i++)
        assert_view_comes_back(corpus_path("mnist-baseline"), views[i]);
}

TEST(a_bookmarked_iteration_is_still_that_iteration_when_it_is_opened)
{
    struct driver driver;
    driver_open_sample(&driver, "O /wgrad Enter B first Enter");
    driver_close(&driver);
    driver_open(&driver, WORDS(SAMPLE, "--bookmark", "first"));
    driver_press(&driver, "B second Enter");
    ck_assert_str_eq(column_of(json_of("bookmark", "list", SAMPLE), "kind"),
                     "iteration, iteration");
    driver_close(&driver);
}

TEST(of_two_events_alike_the_selected_one_is_resumed)
{
    struct fixture fixture;
    struct driver driver;
    struct error error;
    fixture_open(&fixture, SAMPLE);
    for (int i = 0; i < 2; i++)
        add_range(&fixture, .name = "twin", .start = SAMPLE_NS(0), .end = SAMPLE_NS(5));
    fixture_close(&fixture);
    for (const char *const *keys = WORDS("t Down Right Down Down", "Up"); *keys; keys++) {
        driver_open(&driver, WORDS(SAMPLE));
        driver_press(&driver, *keys);
        uint32_t selected = tree_view_event(&driver.viewer.tree).id;
        ck_assert(state_save(&driver.viewer, &error));
        driver_close(&driver);
        driver_open(&driver, WORDS(SAMPLE));
        assert_tree_row(&driver, "twin 0");
        ck_assert_uint_eq(tree_view_event(&driver.viewer.tree).id, selected);
        driver_close(&driver);
    }
}

static const char *stored_note(void)
{
    return column_of(json_of("bookmark", "list", SAMPLE), "note");
}

TEST(a_note_that_a_colleague_saved_during_an_edit_is_offered_with_the_typed_one)
{
    struct driver driver;
    session_write_sample();
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "' e Space mine");
    run_well("bookmark", "note", "slow", "theirs", SAMPLE);
    viewer_poll(&driver.viewer);
    const char *screen = driver_press(&driver, "Enter");
    assert_contains(screen, "someone changed this note");
    assert_contains(screen, "note: theirs / mine");
    ck_assert_str_eq(stored_note(), "theirs");
    driver_press(&driver, "Enter");
    ck_assert_str_eq(stored_note(), "theirs / mine");
    driver_close(&driver);
}

TEST(a_bookmark_is_not_removed_with_a_note_that_was_never_on_screen)
{
    struct driver driver;
    session_write_sample();
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "'");
    run_well("bookmark", "note", "slow", "theirs", SAMPLE);
    assert_contains(driver_press(&driver, "x"), "changed the note on 'slow' to: theirs");
    ck_assert_str_eq(stored_note(), "theirs");
    driver_close(&driver);
}

TEST(a_note_for_a_bookmark_that_was_renamed_meanwhile_stays_at_the_prompt)
{
    struct driver driver;
    session_write_sample();
    driver_open(&driver, WORDS(SAMPLE));
    driver_press(&driver, "' e Space mine");
    run_well("bookmark", "rename", "slow", "fast", SAMPLE);
    const char *screen = driver_press(&driver, "Enter");
    assert_contains(screen, "not saved");
    assert_contains(screen, "note: look here mine");
    ck_assert_str_eq(bookmark_names(SAMPLE), "fast");
    driver_close(&driver);
}
