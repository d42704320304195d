/* Many processes on one session at once. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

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
