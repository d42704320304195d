/* Bookmarks and named filters from a script. */
#include "session/folder.h"

TEST(a_bookmark_saves_the_scope_that_is_given)
{
    setenv("NSYSCOPE_AUTHOR", "ada", 1);
    session_write_sample();
    run_well("bookmark", "add", "window", SAMPLE, "--trim", "1.02", "1.2", "--filter", "relu");
    run_well("bookmark", "add", "point", SAMPLE, "--at", "1250ms");
    const json_t *list = json_of("bookmark", "list", SAMPLE);
    ck_assert_str_eq(column_of(list, "name"), "window, slow, point");
    ck_assert_str_eq(column_of(list, "kind"), "range, iteration, point");
    ck_assert_str_eq(column_of(list, "start_ns"), "1020000000, 1100000000, 1250000000");
    ck_assert_str_eq(column_of(list, "end_ns"), "1200000000, 1200000000, 1250000000");
    ck_assert_str_eq(column_of(list, "iteration"), "null, 1, null");
    ck_assert_str_eq(column_of(list, "author"), "ada, ada, ada");
    ck_assert_str_eq(column_of(json_of("search", "", SAMPLE, "--bookmark", "WINDOW"), "start_ns"),
                     "1032000000, 1132000000");
}

TEST(undo_takes_back_each_change_in_turn)
{
    session_write_sample();
    const char *first = text_of_file(bookmark_file("slow"));
    run_well("bookmark", "note", "slow", "changed", SAMPLE);
    run_well("bookmark", "rename", "slow", "SLOW", SAMPLE);
    run_well("bookmark", "rename", "slow", "quick", SAMPLE);
    run_well("bookmark", "remove", "quick", SAMPLE);
    static const char *const names[] = {"quick", "SLOW", "slow", "slow"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        run_well("bookmark", "undo", SAMPLE);
        ck_assert_str_eq(bookmark_names(SAMPLE), names[i]);
    }
    ck_assert_str_eq(text_of_file(bookmark_file("slow")), first);
    run_well("bookmark", "undo", SAMPLE);
    ck_assert_str_eq(bookmark_names(SAMPLE), "");
    assert_contains(complaint_of(2, "bookmark", "undo", SAMPLE), "no change");
}

TEST(undo_does_not_take_back_what_a_colleague_has_changed_since)
{
    session_write_sample();
    set_in_file(bookmark_file("slow"), "note", "\"theirs\"");
    assert_contains(complaint_of(3, "bookmark", "undo", SAMPLE), "changed since");
    ck_assert_str_eq(column_of(json_of("bookmark", "list", SAMPLE), "note"), "theirs");
}

TEST(undo_brings_back_a_removal_whose_name_is_taken_again)
{
    session_write_sample();
    const char *path = bookmark_file("slow");
    const char *content = text_of_file(path);
    run_well("bookmark", "remove", "slow", SAMPLE);
    write_text_file(path, content); /* as git checkout would */
    run_well("bookmark", "undo", SAMPLE);
    ck_assert_str_eq(bookmark_names(SAMPLE), "slow");

    run_well("bookmark", "remove", "slow", SAMPLE);
    write_text_file(path, content);
    set_in_file(path, "note", "\"theirs\"");
    assert_contains(text_of_notes(json_of("bookmark", "undo", SAMPLE)), "now 'slow (2)'");
    ck_assert_str_eq(column_of(json_of("bookmark", "list", SAMPLE), "note"), "theirs, look here");
}

TEST(a_name_that_is_taken_missing_or_not_one_line_exits_2)
{
    session_write_sample();
    run_well("bookmark", "add", "other", SAMPLE);
    assert_contains(complaint_of(2, "bookmark", "add", " Slow", SAMPLE), "already");
    assert_contains(complaint_of(2, "bookmark", "rename", "other", "slow", SAMPLE), "already");
    assert_contains(complaint_of(2, "bookmark", "remove", "nope", SAMPLE), "'other', 'slow'");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--bookmark", "nope"), "'other', 'slow'");
    assert_contains(complaint_of(2, "bookmark", "add", "x", SAMPLE, "--at", "9"), "outside");
    const char *const bad[] = {" ", "two\nlines", "\033[2J", "\xFF"};
    for (size_t i = 0; i < LENGTH(bad); i++)
        assert_lacks(complaint_of(2, "bookmark", "add", bad[i], SAMPLE), "\033");
    program_expect(2, WORDS("bookmark", "add", kept(memory_format("%0201d", 0)), SAMPLE));
    ck_assert_str_eq(bookmark_names(SAMPLE), "other, slow");
}

TEST(a_name_is_never_a_path_or_a_flag)
{
    static const char *const names[] = {"../../escape", ".hidden", "--help", "遅い", "a/b", "a-b"};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(names); i++) {
        run_well("bookmark", "add", "--iteration", "1", "--", names[i], SAMPLE);
        ck_assert_str_eq(
            column_of(json_of("report", "iterations", SESSION, "--bookmark", names[i]), "index"),
            "1");
    }
    ck_assert_uint_eq(rows_in(json_of("bookmark", "list", SAMPLE)), LENGTH(names));
    ck_assert_ptr_nonnull(bookmark_file("escape"));
}

TEST(a_named_filter_is_saved_used_removed_and_brought_back)
{
    sample_write(SAMPLE);
    assert_contains(complaint_of(2, "filters", "save", "none", SAMPLE), "no filter");
    run_well("filters", "save", "long", SAMPLE, "--nvtx", "backward", "--min-duration", "10ms");
    run_well("filters", "remove", "long", SAMPLE);
    program_expect(2, WORDS("tree", SAMPLE, "--named-filter", "long"));
    run_well("filters", "undo", SAMPLE);
    ck_assert_str_eq(column_of(json_of("filters", "list", SAMPLE), "name"), "long");
    ck_assert_str_eq(
        column_of(json_of("search", "", SAMPLE, "--named-filter", "long", "--iteration", "0"),
                  "name"),
        "backward, wgrad");
}
