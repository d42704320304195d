/* A session finds its profile, and a profile its session, wherever they have gone. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "session/folder.h"
#include "support/pty.h"

static void write_job(void)
{
    make_folder("job");
    sample_write("job/" SAMPLE);
    run_well("bookmark", "add", "slow", "job/run.sqlite");
}

TEST(reading_makes_no_session)
{
    sample_write(SAMPLE);
    run_well("bookmark", "list", SAMPLE);
    run_well("handoff", SAMPLE);
    run_well("render", SAMPLE, "--keys", "O + /gemm Enter");
    ck_assert(!path_exists(SESSION));
}

TEST(a_moved_folder_opens_by_its_profile_or_its_session)
{
    write_job();
    move_path("job", "moved job");
    ck_assert_str_eq(bookmark_names("moved job/" SAMPLE), "slow");
    ck_assert_str_eq(bookmark_names("moved job/" SESSION "/"), "slow");
    ck_assert_int_eq(chdir("moved job/" SESSION), 0);
    ck_assert_str_eq(bookmark_names("."), "slow");
}

TEST(the_profile_and_the_session_can_both_be_renamed)
{
    session_write_sample();
    move_path(SAMPLE, "monday.db");
    ck_assert_str_eq(bookmark_names("monday.db"), "slow");
    move_path(SESSION, "notes");
    assert_contains(output_of("handoff", "notes"), "# monday.db");
    run_well("bookmark", "add", "later", "notes", "--iteration", "2");
    assert_contains(text_of_file("notes/session.json"), "\"../monday.db\"");
}

TEST(a_session_moved_alone_finds_its_profile_by_the_absolute_path)
{
    write_job();
    make_folder("far");
    move_path("job/" SESSION, "far/notes");
    ck_assert_str_eq(bookmark_names("far/notes"), "slow");
}

TEST(a_copy_uses_its_own_profile_and_leaves_the_original_alone)
{
    write_job();
    const char *manifest = text_of_file("job/" MANIFEST);
    copy_tree("job", "copy");
    run_well("bookmark", "add", "mine", "copy/run.sqlite.nsyscope", "--iteration", "2");
    assert_contains(text_of_file("copy/" MANIFEST), "/copy/" SAMPLE);
    ck_assert_str_eq(bookmark_names("copy/" SAMPLE), "slow, mine");
    ck_assert_str_eq(bookmark_names("job/" SAMPLE), "slow");
    ck_assert_str_eq(text_of_file("job/" MANIFEST), manifest);
}

TEST(the_ranks_of_a_job_share_a_session_that_moves_with_them)
{
    make_folder("job");
    sample_write("job/rank2.sqlite");
    sample_write_other("job/rank10.sqlite");
    run_well("bookmark", "add", "both", "job/rank10.sqlite", "job/rank2.sqlite", "--session",
             "job/notes");
    move_path("job", "moved");
    ck_assert_str_eq(column_of(json_of("search", "other", "moved/notes"), "rank"), "2");
    ck_assert_str_eq(bookmark_names("moved/notes"), "both");
    program_expect(3, WORDS("bookmark", "list", "moved/rank2.sqlite", "--session", "moved/notes"));
}

static void lose_the_profile(void)
{
    session_write_sample();
    make_folder("far away");
    move_path(SAMPLE, "far away/found.sqlite");
}

TEST(a_lost_profile_exits_3_and_says_how_to_name_it)
{
    lose_the_profile();
    const char *complaint = complaint_of(3, "info", SESSION);
    assert_contains(complaint, "is lost");
    assert_contains(complaint, "--session " SESSION);
    assert_contains(output_of("handoff", "far away/found.sqlite", "--session", SESSION),
                    "look here");
}

TEST(a_lost_profile_is_asked_for_on_a_terminal_and_then_remembered)
{
    lose_the_profile();
    sample_write_other("far away/wrong.sqlite");
    struct pty *pty = start_on_pty(SESSION, "--bookmark", "slow");
    pty_wait_for(pty, "Where is it now?");
    pty_send(pty, "far away/wrong.sqlite\r");
    pty_wait_for(pty, "different profile");
    pty_send(pty, "'far away/found.sqlite'\r");
    pty_wait_for(pty, "look here");
    pty_quit(pty);
    ck_assert_str_eq(bookmark_names(SESSION), "slow");
}

TEST(giving_up_on_a_lost_profile_exits_3)
{
    lose_the_profile();
    struct pty *pty = start_on_pty(SESSION);
    pty_wait_for(pty, "Where is it now?");
    pty_send(pty, "\r");
    ck_assert_int_eq(pty_wait_for_exit(pty), 3);
    pty_free(pty);
}

TEST(another_profile_under_the_same_name_never_gets_the_bookmarks)
{
    session_write_sample();
    const char *manifest = text_of_file(MANIFEST);
    sample_write_other(SAMPLE);
    assert_contains(complaint_of(3, "info", SESSION), "different profile");
    assert_contains(complaint_of(3, "bookmark", "list", SAMPLE), "different profile");
    assert_contains(complaint_of(3, "tree", SAMPLE, "--bookmark", "slow"), "different profile");
    program_expect(3, WORDS("bookmark", "add", "new", SAMPLE, "--session", SESSION));
    assert_contains(run_well("info", SAMPLE).err, "different profile");
    assert_contains(output_of("render", SAMPLE), "different profile");
    assert_lacks(output_of("render", SAMPLE, "--keys", "'"), "look here");

    run_well("render", SAMPLE, "--keys", "B fresh Enter");
    ck_assert_str_eq(bookmark_names(SAMPLE), "fresh");
    ck_assert_str_eq(text_of_file(MANIFEST), manifest);
    sample_write(SAMPLE);
    ck_assert_str_eq(bookmark_names(SAMPLE), "slow");
}

TEST(a_bookmark_copied_from_another_profile_is_not_used)
{
    session_write_sample();
    sample_write_other("other.sqlite");
    run_well("bookmark", "add", "own", "other.sqlite");
    copy_file(bookmark_file("slow"), "other.sqlite.nsyscope/bookmarks/slow.json");
    ck_assert_str_eq(bookmark_names("other.sqlite"), "own");
    assert_contains(run_well("bookmark", "list", "other.sqlite").err, "different profile");
}
TEST(renamed_ranks_keep_their_order_in_the_session)
{
    sample_write("a.sqlite");
    sample_write_other("b.sqlite");
    run_well("bookmark", "add", "both", "a.sqlite", "b.sqlite", "--session", "notes");
    move_path("a.sqlite", "c.sqlite");
    ck_assert_str_eq(column_of(json_of("search", "other", "notes"), "rank"), "2");
}
