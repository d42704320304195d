/* A command that does not heed an interrupt is ended all the same. One that is not ended hangs. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#include "base/file.h"
#include "support/capturing.h"

static void wait_until_full(int pipe_end)
{
    struct pollfd writable = {.fd = pipe_end, .events = POLLOUT};
    while (poll(&writable, 1, 0) > 0)
        usleep(10000);
}

static size_t count_entries(const char *folder)
{
    vec_text names = {0};
    struct error error;
    file_list_all(folder, &names, &error);
    size_t count = names.count;
    vec_text_free(&names);
    return count;
}

TEST(a_command_whose_reader_has_stalled_dies_of_one_interrupt)
{
    static const int signals[] = {SIGINT, SIGTERM};
    write_training("run.sqlite", .steps = 2000);
    for (size_t i = 0; i < LENGTH(signals); i++) {
        int ends[2];
        ck_assert_int_eq(pipe(ends), 0);
        pid_t child = capturing_start(WORDS("tree", "run.sqlite", "--limit", "0"), ends[1]);
        wait_until_full(ends[1]);
        kill(child, signals[i]);
        ck_assert_int_eq(capturing_finish(child), -signals[i]);
    }
}

/* The warnings about the bookmarks block, after the file is written and before it has its name. */
TEST(a_command_that_is_ended_leaves_no_part_of_its_output_file)
{
    char filling[4096] = "";
    int ends[2];
    write_training("run.sqlite", .steps = 3);
    run_well("bookmark", "add", "a", "run.sqlite");
    for (int i = 0; i < 3; i++)
        write_text_file(kept(memory_format("run.sqlite.nsyscope/bookmarks/%d.json", i)), "{");
    ck_assert(mkdir("results", 0777) == 0 && pipe(ends) == 0);
    while (poll(&(struct pollfd){.fd = ends[1], .events = POLLOUT}, 1, 0) > 0)
        ck_assert_int_gt(write(ends[1], filling, sizeof filling), 0);
    pid_t child = capturing_start(WORDS("handoff", "run.sqlite", "-o", "results/note.md"), ends[1]);
    while (!count_entries("results"))
        usleep(10000);
    usleep(1000000);
    kill(child, SIGTERM);
    ck_assert_int_eq(capturing_finish(child), -SIGTERM);
    ck_assert_uint_eq(count_entries("results"), 0);
}

TEST(a_command_that_is_ended_leaves_no_converted_report)
{
    int ends[2];
    capturing_begin();
    write_text_file("run.nsys-rep", "NVIDIA Tegra Profiler Report 1 [END]");
    stand_in_for_nsys("while [ \"$1\" != --output ]; do shift; done; cp slow.sqlite \"$2\"");
    ck_assert(mkdir("tmp", 0777) == 0 && pipe(ends) == 0);
    setenv("TMPDIR", kept(file_full_path("tmp")), 1);
    pid_t child = capturing_start(
        WORDS("sql", "run.nsys-rep", "--no-cache", "--format=csv",
              "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i FROM n) SELECT i FROM n"),
        ends[1]);
    wait_until_full(ends[1]);
    ck_assert_uint_eq(count_entries("tmp"), 1);
    kill(child, SIGINT);
    ck_assert_int_eq(capturing_finish(child), -SIGINT);
    ck_assert_uint_eq(count_entries("tmp"), 0);
}
