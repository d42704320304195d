/* The commands that are handed on, run by a shell in a folder that has moved. */
#include "base/file.h"
#include "session/folder.h"
#include "tui/driver.h"

#define AWKWARD "-it's a \"$run\""

/* Runs a command as it was given. One that would open the viewer renders its first screen. */
static const char *run_in(const char *folder, const char *command)
{
    struct buffer script = buffer_of("nsyscope() { case $1 in .*) set -- render \"$@\";; esac; "
                                     "\"$NSYSCOPE_PROGRAM\" \"$@\"; }; exec >out 2>&1; cd ");
    buffer_add_shell_word(&script, folder);
    buffer_format(&script, " && %s", command);
    int status =
        system(script.at); /* NOLINT(cert-env33-c,concurrency-mt-unsafe): it tests a shell */
    buffer_free(&script);
    ck_assert_msg(status == 0, "%s: %s", command, text_of_file("out"));
    return text_of_file("out");
}

/* Runs each block for a shell, and returns all that they print. */
static const char *run_note_in(const char *folder, const char *note)
{
    struct buffer printed = {0};
    assert_lacks(note, file_name(kept(file_full_path("."))));
    while ((note = strstr(note, "```sh\n"))) {
        note += strlen("```sh\n");
        buffer_add(&printed, run_in(folder, kept(memory_text_part(note, strcspn(note, "\n")))));
    }
    return kept(buffer_take(&printed));
}

static const char *absolute(const char *path)
{
    return kept(file_full_path(path));
}

TEST(the_commands_of_a_bookmark_work_in_a_renamed_folder_whatever_the_names)
{
    struct driver driver;
    make_folder("mine");
    sample_write("mine/" AWKWARD);
    const char *profile = absolute("mine/" AWKWARD);
    const char *said = output_of("bookmark", "add", "--note", "look here", "--", AWKWARD, profile);
    assert_contains(line_with(said, "run it in"), absolute("mine"));
    driver_open(&driver, WORDS(profile, "--bookmark", AWKWARD));
    driver_press(&driver, "y");
    assert_contains(driver.viewer.message.text.at, absolute("mine"));
    const char *copied = kept(memory_text(driver.viewer.clipboard));
    driver_close(&driver);
    ck_assert_str_eq(strstr(line_with(said, "open it with"), "nsyscope "), copied);
    const char *note = output_of("handoff", profile);
    assert_contains(note, copied);

    move_path("mine", "a colleague's");
    assert_contains(run_note_in("a colleague's", note), "look here");
}

TEST(a_session_that_lies_apart_is_handed_on_by_its_name_even_if_a_command_has_that)
{
    make_folder("data");
    make_folder("home");
    make_folder("home/me");
    sample_write("data/" SAMPLE);
    run_well("bookmark", "add", "slow", absolute("data/" SAMPLE), "--note", "look here",
             "--session", absolute("home/me/review"));
    const char *note = output_of("handoff", absolute("home/me/review"));
    assert_contains(note, "folder that holds review. On another machine, put the profile in");
    assert_lacks(note, "data/");

    move_path("home/me", "theirs");
    move_path("data/" SAMPLE, "theirs/" SAMPLE);
    assert_contains(run_note_in("theirs", note), "look here");
}

TEST(a_job_is_handed_on_with_all_its_files_before_and_after_it_has_a_session)
{
    make_folder("job");
    make_folder("job/node0");
    make_folder("job/node1");
    sample_write("job/node0/" SAMPLE);
    sample_write_other("job/node1/" SAMPLE);
    const char *first = absolute("job/node0/" SAMPLE);
    const char *second = absolute("job/node1/" SAMPLE);
    const char *before = output_of("handoff", first, second);
    assert_contains(before, "\nnsyscope ./" SAMPLE " ../node1/" SAMPLE "\n");
    run_well("bookmark", "add", "slow", first, second, "--note", "look here");
    const char *after = output_of("handoff", first, second);

    move_path("job", "copy");
    assert_contains(run_note_in("copy/node0", before), SAMPLE " +1");
    assert_contains(run_note_in("copy/node0", after), "look here");
}

TEST(the_checks_and_the_next_command_of_a_handoff_work_after_a_move)
{
    make_folder("mine");
    sample_write("mine/" SAMPLE);
    sample_write_other("mine/the after.sqlite");
    const char *profile = absolute("mine/" SAMPLE);
    run_well("diagnose", profile);
    const char *diagnosed = output_of("handoff", profile);
    assert_contains(diagnosed, "```sh\nnsyscope report ");
    assert_contains(diagnosed, "nsyscope propose 1 ./" SESSION);
    run_well("propose", "1", profile);
    run_well("diff", profile, absolute("mine/the after.sqlite"));
    run_well("decide", "accept", profile, "--reason", "simpler");
    const char *decided = output_of("handoff", profile);
    assert_contains(decided, "nsyscope diagnose './the after.sqlite'");

    move_path("mine", "theirs");
    run_note_in("theirs", decided);
}
