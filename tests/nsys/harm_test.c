/* Exports that mean harm, and files and pipes that go away. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "nsys/query.h"
#include "support/pty.h"
#include "support/sample.h"

#define ENDLESS \
    "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n) SELECT max(i) AS id FROM n"

TEST(no_command_runs_an_exports_views_triggers_or_virtual_tables)
{
    static const char *const tables[] = {
        "ThreadNames",      "PROCESSES",        "OSRT_API",
        "TARGET_INFO_GPU",  "ANALYSIS_DETAILS", "GPU_METRICS",
        "META_DATA_EXPORT", "DIAGNOSTIC_EVENT", "ENUM_CUDA_MEMCPY_OPER"};
    static const char *const uses[][6] = {{"info", SAMPLE},
                                          {"doctor", SAMPLE},
                                          {"schema", SAMPLE},
                                          {"schema", SAMPLE, "--show", "examples"},
                                          {"report", "gaps", SAMPLE, "--partial", "--gpu=0"},
                                          {"export", "sqlite", SAMPLE, "-o", "cut.sqlite"},
                                          {"render", SAMPLE, "--keys", "R Enter v v"}};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(tables); i++)
        change_export(SAMPLE, "DROP TABLE IF EXISTS %s; CREATE VIEW %s AS " ENDLESS, tables[i],
                      tables[i]);
    change_export(SAMPLE,
                  "CREATE TRIGGER trap AFTER INSERT ON NVTX_EVENTS BEGIN " ENDLESS "; END;"
                  "CREATE VIEW outside AS SELECT writefile('written', 'x'), load_extension('x');"
                  "CREATE VIRTUAL TABLE MPI_OTHER_EVENTS USING fts5(id, content=OSRT_API)");
    for (size_t i = 0; i < LENGTH(uses); i++)
        program_expect(0, uses[i]);
    program_expect(2, WORDS("sql", SAMPLE, "SELECT * FROM PROCESSES"));
    ck_assert_int_ne(run_program("sql", SAMPLE, "SELECT * FROM outside").status, 0);
    ck_assert_int_ne(run_program("sql", SAMPLE, "SELECT * FROM MPI_OTHER_EVENTS").status, 0);
    ck_assert_int_ne(access("written", F_OK), 0);
    ck_assert_int_eq(
        query_integer("cut.sqlite", "SELECT count(*) FROM sqlite_master WHERE rootpage = 0"), 0);
}

static void skip_column(void *context, const char *name)
{
    (void)context, (void)name;
}

TEST(an_endless_query_stops_at_its_time_limit)
{
    struct error error;
    sample_write(SAMPLE);
    struct export_file *file =
        export_open(SAMPLE, &(struct load_options){.query_seconds = 1}, &error);
    ck_assert(file &&
              !query_run(file, ENDLESS, (struct query_reader){.column = skip_column}, &error));
    ck_assert_int_eq(error.kind, ERROR_FAILED);
    assert_contains(error.message, "limit of 1 s");
    export_close(file);
}

/* Returns how it ended, as a shell would. */
static int run_into(int output, void (*on_closed_pipe)(int), const char *const words[])
{
    int status = 0;
    pid_t child = fork();
    if (!child) {
        signal(SIGPIPE, on_closed_pipe);
        if (dup2(output, STDOUT_FILENO) >= 0 && freopen("complaint", "w", stderr))
            program_exec(words);
        _exit(EXIT_FAILURE);
    }
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

TEST(a_closed_pipe_or_a_full_disk_ends_any_output_and_leaves_nothing_behind)
{
    static const char *const uses[][6] = {
        {"info", "demo.sqlite"},
        {"export", "csv", "demo.sqlite"},
        {"export", "perfetto", "demo.sqlite"},
        {"export", "html", "demo.sqlite"},
        {"render", "demo.sqlite"},
        {"sql", "demo.sqlite",
         "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i FROM n) SELECT i FROM n",
         "--format=csv"}};
    int ends[2];
    FILE *full = fopen("/dev/full", "we");
    ck_assert(full && pipe(ends) == 0 && close(ends[0]) == 0);
    run_well("demo", "--steps", "4", "-o", "demo.sqlite");
    for (size_t i = 0; i < LENGTH(uses); i++) {
        run_well("cache", "clear");
        ck_assert_int_eq(run_into(ends[1], SIG_DFL, uses[i]), 128 + SIGPIPE);
        ck_assert_str_eq(text_of_file("complaint"), "");
        assert_lacks(output_of("cache", "list"), "unfinished");
        ck_assert_int_eq(run_into(ends[1], SIG_IGN, uses[i]), 3);
        ck_assert_int_eq(run_into(fileno(full), SIG_DFL, uses[i]), 3);
        assert_contains(text_of_file("complaint"), "No space left");
    }
    fclose(full);
}

TEST(the_viewer_goes_on_when_its_profile_is_truncated_or_replaced)
{
    sample_write(SAMPLE);
    run_well("demo", "--steps", "2", "-o", "other.sqlite");
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for(pty, "compute 7");
    ck_assert_int_eq(truncate(SAMPLE, 5000), 0);
    pty_press(pty, "R");
    pty_wait_for(pty, "has changed since it was opened");
    pty_press(pty, "Fwgrad Enter");
    pty_wait_for(pty, "search: wgrad · 2 of 3");
    ck_assert_int_eq(rename("other.sqlite", SAMPLE), 0);
    pty_press(pty, ":sql Space SELECT Space 1 Enter");
    pty_wait_for(pty, "has changed since it was opened");
    pty_press(pty, "C-g");
    pty_quit(pty);
}

TEST(the_viewer_outlives_a_cleared_cache_and_ends_in_order_on_a_truncated_one)
{
    sample_write(SAMPLE);
    run_well("info", SAMPLE);
    const char *index = text_at(row_at(json_of("cache", "list"), 0), "path");
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for(pty, "compute 7");
    FILE *mapped = fopen(index, "r+e");
    run_well("cache", "clear");
    pty_press(pty, "Fwgrad Enter");
    pty_wait_for(pty, "search: wgrad · 2 of 3");
    pty_wait_for_rest(pty);
    ck_assert(mapped && ftruncate(fileno(mapped), 0) == 0 && fclose(mapped) == 0);
    pty_press(pty, "Down");
    ck_assert_int_eq(pty_wait_for_exit(pty), 3);
    pty_wait_for(pty, "the index cache was damaged");
    pty_assert_restored(pty);
    pty_free(pty);
    run_well("info", SAMPLE);
}
