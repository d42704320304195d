/* Many processes on one session at once. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "session/folder.h"

enum { WRITERS = 50 };

/* All wait on one pipe, and so begin together. Each has its number as its note. */
static int add_at_once(bool same_name, int *last_winner)
{
    pid_t children[WRITERS];
    int gate[2];
    ck_assert_int_eq(pipe(gate), 0);
    for (int i = 0; i < WRITERS; i++) {
        const char *name = kept(memory_format("mark %d", same_name ? 0 : i));
        const char *note = kept(memory_format("%d", i));
        children[i] = fork();
        if (children[i] == 0) {
            char byte = 0;
            int nowhere = open("/dev/null", O_WRONLY);
            close(gate[1]);
            if (nowhere < 0 || read(gate[0], &byte, 1) != 0 || dup2(nowhere, STDOUT_FILENO) < 0 ||
                dup2(nowhere, STDERR_FILENO) < 0)
                _exit(1);
            program_exec(WORDS("bookmark", "add", name, SAMPLE, "--note", note));
        }
    }
    close(gate[0]);
    close(gate[1]);
    int winners = 0;
    for (int i = 0; i < WRITERS; i++) {
        int status = 0;
        ck_assert_int_eq(waitpid(children[i], &status, 0), children[i]);
        ck_assert_msg(WIFEXITED(status) && (!status || WEXITSTATUS(status) == 2), "status %d",
                      status);
        winners += !status;
        *last_winner = status ? *last_winner : i;
    }
    return winners;
}

TEST(fifty_writers_make_one_session_and_lose_no_bookmark)
{
    int last = 0;
    sample_write(SAMPLE);
    ck_assert_int_eq(add_at_once(false, &last), WRITERS);
    struct program_outcome run = run_well("bookmark", "list", SESSION, "--format", "json");
    const json_t *list = program_json(run);
    ck_assert_str_eq(run.err, "");
    ck_assert_uint_eq(rows_in(list), WRITERS);
    for (int i = 0; i < WRITERS; i++)
        ck_assert_str_eq(
            text_at(row_where(list, "name", kept(memory_format("mark %d", i))), "note"),
            kept(memory_format("%d", i)));
}

TEST(of_fifty_writers_of_one_name_one_wins_and_the_rest_are_told)
{
    int winner = 0;
    sample_write(SAMPLE);
    ck_assert_int_eq(add_at_once(true, &winner), 1);
    ck_assert_str_eq(column_of(json_of("bookmark", "list", SAMPLE), "note"),
                     kept(memory_format("%d", winner)));
}

/* Starts two commands together, and gives their exit codes. */
static void run_together(const char *const first[], const char *const second[], int statuses[2])
{
    pid_t children[2];
    for (int i = 0; i < 2; i++) {
        if ((children[i] = fork()) == 0) {
            int nowhere = open("/dev/null", O_WRONLY);
            if (dup2(nowhere, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0)
                _exit(1);
            program_exec(i ? second : first);
        }
    }
    for (int i = 0; i < 2; i++) {
        int status = 0;
        ck_assert_int_eq(waitpid(children[i], &status, 0), children[i]);
        statuses[i] = WEXITSTATUS(status);
    }
}

enum { RACES = 8 };

static const char *names_and_notes(void)
{
    const json_t *list = json_of("bookmark", "list", SAMPLE);
    return kept(memory_format("%s: %s", column_of(list, "name"), column_of(list, "note")));
}

static void start_over_with(const char *name)
{
    file_remove_tree(SESSION);
    run_well("bookmark", "add", name, SAMPLE, "--note", "old");
}

TEST(a_note_beside_a_rename_survives_or_is_refused)
{
    int statuses[2];
    sample_write(SAMPLE);
    for (int race = 0; race < RACES; race++) {
        start_over_with("a");
        run_together(WORDS("bookmark", "note", "a", "new", SAMPLE),
                     WORDS("bookmark", "rename", "a", "b", SAMPLE), statuses);
        ck_assert_int_eq(statuses[1], 0);
        ck_assert_str_eq(names_and_notes(), statuses[0] ? "b: old" : "b: new");
    }
}

TEST(a_note_beside_a_removal_never_brings_the_bookmark_back)
{
    int statuses[2];
    sample_write(SAMPLE);
    for (int race = 0; race < RACES; race++) {
        start_over_with("a");
        run_together(WORDS("bookmark", "note", "a", "new", SAMPLE),
                     WORDS("bookmark", "remove", "a", SAMPLE), statuses);
        ck_assert_str_eq(names_and_notes(), statuses[1] ? "a: new" : ": ");
    }
}

TEST(of_two_renames_to_one_name_one_is_refused)
{
    int statuses[2];
    sample_write(SAMPLE);
    for (int race = 0; race < RACES; race++) {
        start_over_with("a");
        run_well("bookmark", "add", "b", SAMPLE, "--note", "other");
        run_together(WORDS("bookmark", "rename", "a", "c", SAMPLE),
                     WORDS("bookmark", "rename", "b", "c", SAMPLE), statuses);
        ck_assert_int_eq(statuses[0] + statuses[1], 2);
        ck_assert_str_eq(names_and_notes(), statuses[0] ? "a, c: old, other" : "b, c: other, old");
    }
}

TEST(a_marker_survives_a_save_that_corrects_the_paths)
{
    int statuses[2];
    sample_write(SAMPLE);
    for (int race = 0; race < RACES; race++) {
        start_over_with("a");
        set_in_file(MANIFEST, "profiles", "[]");
        run_together(WORDS("info", SAMPLE, "--marker", "forward", "--keep-marker"),
                     WORDS("bookmark", "note", "a", "new", SAMPLE), statuses);
        ck_assert_int_eq(statuses[0] + statuses[1], 0);
        assert_contains(text_of_file(MANIFEST), "forward");
    }
}

TEST(a_replaced_note_is_shown_to_the_one_who_replaced_it)
{
    session_write_sample();
    assert_contains(text_of_notes(json_of("bookmark", "note", "slow", "mine", SAMPLE)),
                    "in place of: look here");
    assert_lacks(text_of_notes(json_of("bookmark", "note", "slow", "mine too", SAMPLE)),
                 "in place");
}
