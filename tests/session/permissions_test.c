/* Sessions that are shared, private or read-only. */
#include <sys/stat.h>
#include <unistd.h>

#include "session/folder.h"
#include "support/pty.h"

static unsigned mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_mode & 07777;
}

TEST(a_private_umask_gives_private_files)
{
    umask(077);
    session_write_sample();
    ck_assert_uint_eq(mode_of(SESSION), 0700);
    ck_assert_uint_eq(mode_of(SESSION "/bookmarks"), 0700);
    ck_assert_uint_eq(mode_of(MANIFEST), 0600);
    ck_assert_uint_eq(mode_of(bookmark_file("slow")), 0600);
}

TEST(a_group_folder_gives_a_session_that_the_group_can_write)
{
    ck_assert_int_eq(chmod(".", 02775), 0);
    umask(002);
    session_write_sample();
    ck_assert_uint_eq(mode_of(SESSION), 02775);
    ck_assert_uint_eq(mode_of(SESSION "/bookmarks"), 02775);
    ck_assert_uint_eq(mode_of(MANIFEST), 0664);

    umask(077);
    run_well("bookmark", "note", "slow", "seen", SAMPLE);
    ck_assert_uint_eq(mode_of(bookmark_file("slow")), 0664);
    run_well("filters", "save", "gemms", SAMPLE, "--filter", "gemm");
    ck_assert_uint_eq(mode_of(SESSION "/filters"), 02775);
}

TEST(a_profile_in_a_read_only_folder_has_its_session_in_the_state_folder)
{
    make_folder("archive");
    sample_write("archive/" SAMPLE);
    ck_assert_int_eq(chmod("archive", 0555), 0);
    assert_contains(text_of_notes(json_of("bookmark", "add", "slow", "archive/run.sqlite")),
                    "/.local/state/nsyscope/sessions");
    ck_assert(!path_exists("archive/" SESSION));
    ck_assert_int_eq(chmod("archive", 0755), 0);
    ck_assert_str_eq(bookmark_names("archive/" SAMPLE), "slow");
}

TEST(a_read_only_session_can_be_viewed_and_says_that_it_does_not_save)
{
    session_write_sample();
    ck_assert(chmod(SESSION "/bookmarks", 0555) == 0 && chmod(SESSION, 0555) == 0);
    assert_contains(complaint_of(3, "bookmark", "add", "new", SAMPLE), "read-only");
    assert_contains(complaint_of(3, "bookmark", "remove", "slow", SAMPLE), "read-only");
    struct program_outcome marked =
        run_well("report", "iterations", SAMPLE, "--marker", "forward", "--keep-marker");
    assert_contains(marked.out, "forward");
    assert_contains(marked.err, "the marker is not kept");

    struct pty *pty = start_on_pty(SESSION, "--bookmark", "slow");
    pty_wait_for(pty, "look here");
    pty_press(pty, "B new Enter");
    pty_wait_for_line(pty, "not saved", "read-only");
    pty_press(pty, "C-g");
    pty_quit(pty);
    ck_assert_str_eq(bookmark_names(SESSION), "slow");
    ck_assert(!path_exists(VIEW_FILE));
    ck_assert(chmod(SESSION, 0755) == 0 && chmod(SESSION "/bookmarks", 0755) == 0);
}

TEST(a_private_session_is_named_once_one_beside_the_profile_takes_its_place)
{
    ck_assert_int_eq(mkdir("data", 0755), 0);
    sample_write("data/run.sqlite");
    chmod("data", 0555);
    run_well("bookmark", "add", "mine", "data/run.sqlite");
    chmod("data", 0755);
    run_well("bookmark", "add", "theirs", "data/run.sqlite", "--session",
             "data/run.sqlite.nsyscope");
    assert_contains(run_well("bookmark", "list", "data/run.sqlite").err,
                    ".local/state/nsyscope/sessions/");
}
