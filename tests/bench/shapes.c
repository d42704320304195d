/* Exports of the shapes that would show anything quadratic: such a cost grows 16 times, not 4. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "bench.h"

enum { SLOT_NS = 100, MOST_CPU_SECONDS = 60 };

/*
 * Each gives SQL expressions in i, which counts to n. Slot i lasts 100 ns, and has a range with one
 * kernel launched inside it. What is left out is as in a tidy program.
 */
struct shape {
    const char *name;
    int64_t slots;
    const char *stream;
    const char *thread;
    const char *range_end;
    const char *range_name;
    const char *kernel_end;
    const char
        *wait_end; /* of a sync and an OS call after each launch; without it there are none */
    bool has_root;
    bool is_start_end;
};

static const struct shape large_shapes[] = {
    {"5,000 streams", 1000000, .stream = "i % (n / 200)"},
    {"1,000 threads", 1000000, .thread = "1 + i % (n / 1000)"},
    {"a million children under one range", 1000000, .range_name = "'child'", .has_root = true},
    {"ranges 1,000 deep", 1000000, .range_name = "'nested'",
     .range_end = "100 * (n / 1000) * (i / (n / 1000) + 1) - 1 - i % (n / 1000) / 100"},
    {"one range that spans everything", 1000000, .range_name = "'step ' || i", .has_root = true},
    {"a million distinct names", 1000000, .range_name = "'name' || i || 'x'"},
    {"ranges that all cross", 1000000, .range_end = "100 * (i + n / 1000)",
     .range_name = "'request'"},
};

static const struct shape mistakes[] = {
    {"200,000 tidy ranges", 200000, .wait_end = "100 * i + 95"},
    {"50,000 ranges never popped", 50000, .range_end = "NULL", .range_name = "'iteration ' || i",
     .wait_end = "100 * i + 95"},
    {"100,000 nested ranges", 100000, .range_end = "100 * (2 * n - i)"},
    {"200,000 overlapping ranges", 200000, .range_end = "100 * (i + n)", .is_start_end = true},
    {"200,000 overlapping kernels", 200000, .kernel_end = "100 * (i + n)"},
    {"200,000 overlapping waits", 200000, .wait_end = "100 * (i + n)"},
    {"200,000 distinct names", 200000, .range_name = "'range' || i || 'x'"},
    {"20,000 streams", 200000, .stream = "i % (n / 10)"},
    {"20,000 threads", 200000, .thread = "1 + i % (n / 10)"},
};

static const char *given_or(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

static int64_t slots_of(const struct shape *shape, double scale, bool is_full)
{
    /* The expressions need at least a thousandth of the full size. */
    return MAX((int64_t)((double)shape->slots * scale) / (is_full ? 1 : 4), shape->slots / 1000);
}

static void write_export(const struct shape *shape, int64_t slots)
{
    struct buffer sql = {0};
    buffer_format(&sql,
                  "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                  "CREATE TEMP VIEW each AS WITH RECURSIVE r(i, n) AS (SELECT 0, %lld UNION ALL"
                  " SELECT i + 1, n FROM r WHERE i + 1 < n)"
                  " SELECT i, n, (1 << 24) + %s AS thread FROM r;"
                  "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
                  "INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel'),"
                  " (3, 'cudaStreamSynchronize'), (4, 'poll');",
                  (long long)slots, given_or(shape->thread, "1"));
    buffer_format(&sql,
                  "CREATE TABLE NVTX_EVENTS AS SELECT 100 * i AS start, %s AS end,"
                  " %d AS eventType, %s AS text, thread AS globalTid FROM each;"
                  "INSERT INTO NVTX_EVENTS SELECT -1, 100 * n, 59, 'all', thread FROM each"
                  " WHERE %d LIMIT 1;",
                  given_or(shape->range_end, "100 * i + 50"), shape->is_start_end ? 60 : 59,
                  given_or(shape->range_name, "'work'"), shape->has_root);
    buffer_format(&sql,
                  "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 100 * i + 10 AS start,"
                  " 100 * i + 20 AS end, thread AS globalTid, i + 1 AS correlationId, 2 AS nameId"
                  " FROM each;"
                  "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 100 * i + 30 AS start,"
                  " %s AS end, 0 AS deviceId, %s AS streamId, i + 1 AS correlationId,"
                  " 1 << 24 AS globalPid, 1 AS demangledName FROM each;",
                  given_or(shape->kernel_end, "100 * i + 90"), given_or(shape->stream, "7"));
    if (shape->wait_end)
        buffer_format(&sql,
                      "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT 100 * i + 25, %s, thread,"
                      " n + i + 1, 3 FROM each;"
                      "CREATE TABLE OSRT_API AS SELECT 100 * i + 26 AS start, %s AS end,"
                      " thread AS globalTid, 4 AS nameId FROM each;",
                      shape->wait_end, shape->wait_end);
    unlink(SHAPE_FILE);
    file_remove_tree(SHAPE_FILE ".nsyscope");
    RUN("sqlite3", SHAPE_FILE, sql.at);
    buffer_free(&sql);
}

void measure_shapes(const char *program, double scale)
{
    static const char keys[] = "Tab Tab o + + + Down Down Up /gemm Enter n Escape t Right Right G "
                               "Up v Down v } O Enter q t 0 G BTab";
    printf("\n%-36s %12s %12s %7s\n", "open and 30 keys, with", "a quarter", "full size", "growth");
    for (const struct shape *shape = large_shapes; shape < large_shapes + LENGTH(large_shapes);
         shape++) {
        double seconds[2];
        for (int full = 0; full < 2; full++) {
            write_export(shape, slots_of(shape, scale, full));
            seconds[full] =
                RUN(program, "render", "--no-cache", SHAPE_FILE, "--keys", keys).seconds;
        }
        printf("%-36s %10.2f s %10.2f s %5.1f ×\n", shape->name, seconds[0], seconds[1],
               seconds[1] / seconds[0]);
        fflush(stdout);
    }
    unlink(SHAPE_FILE);
}

/* One command line on one shape, at a quarter of its size and at its full size. */
struct trial {
    struct cost costs[2];
    bool is_refused;
};

/* A command may have nothing to do on a shape, as `report step` without steps. It may not crash. */
static void run_trial(struct trial *trial, const char *program, const struct command_line *line,
                      bool is_full)
{
    enum { EXIT_USAGE = 2 };
    VEC(const char *) arguments = {0};
    int status = 0;
    vec_push(&arguments, program);
    vec_each (word, &line->words)
        vec_push(&arguments, *word);
    vec_push(&arguments, NULL);
    trial->costs[is_full] = try_program(arguments.at, MOST_CPU_SECONDS, &status);
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGPROF)
        bench_fail(line->title, "it crashed on " SHAPE_FILE ", in the benchmark's folder");
    trial->is_refused = WIFEXITED(status) && WEXITSTATUS(status) >= EXIT_USAGE;
    unlink("output");
    file_remove_tree("output");
    file_remove_tree("output.nsyscope");
    vec_free(&arguments);
}

/* The largest of one figure among a shape's command lines. */
struct worst {
    double figure;
    const char *title;
};

static void print_trials(const struct shape *shape, const vec_command_lines *lines,
                         const struct trial *trials, const struct trial *tidy)
{
    static const struct {
        const char *what;
        double target; /* or 0 */
    } figures[] = {
        {"CPU seconds", 0}, {"growth of CPU time", 8}, {"peak MB", 0}, {"its growth", 5}};
    /* Below this, the ratio of two times says more of the clock than of the command. */
    const double least_seconds = 0.05;
    struct worst worst[LENGTH(figures)] = {0};
    struct buffer refused = {0};
    for (size_t i = 0; i < lines->count; i++) {
        const struct cost *costs = trials[i].costs;
        const double own[LENGTH(figures)] = {
            costs[1].cpu_seconds, costs[1].cpu_seconds / MAX(costs[0].cpu_seconds, least_seconds),
            costs[1].peak_bytes / 1e6, costs[1].peak_bytes / costs[0].peak_bytes};
        for (size_t n = 0; n < LENGTH(figures); n++)
            if (!worst[n].title || own[n] > worst[n].figure)
                worst[n] = (struct worst){own[n], lines->at[i].title};
        if (trials[i].is_refused && (trials == tidy || !tidy[i].is_refused)) {
            buffer_separate(&refused, "; ");
            buffer_add(&refused, lines->at[i].title);
        }
    }
    printf("%s, the worst of %zu command lines:\n", shape->name, lines->count);
    for (size_t n = 0; n < LENGTH(figures); n++)
        printf("  %-20s %7.1f  %s%s\n", figures[n].what, worst[n].figure, worst[n].title,
               figures[n].target > 0 && worst[n].figure > figures[n].target ? "  MISSED" : "");
    if (refused.count)
        printf("  %s: %s\n", trials == tidy ? "refused" : "also refused", refused.at);
    fflush(stdout);
    buffer_free(&refused);
}

void measure_commands(const char *program, double scale)
{
    /* A run this small shows only that the commands run, for which two shapes are enough. */
    size_t count = scale < 0.01 ? 2 : LENGTH(mistakes);
    vec_command_lines lines = command_lines_of(0);
    struct trial *all = memory_zeroed(count * lines.count, sizeof *all);
    for (const struct shape *shape = mistakes; shape < mistakes + count; shape++) {
        struct trial *trials = all + (size_t)(shape - mistakes) * lines.count;
        for (int full = 0; full < 2; full++) {
            int64_t slots = slots_of(shape, scale, full);
            write_export(shape, slots);
            RUN(program, "render", SHAPE_FILE); /* which caches the index */
            command_lines_free(&lines);
            lines = command_lines_of(SLOT_NS * slots);
            for (size_t i = 0; i < lines.count; i++)
                run_trial(&trials[i], program, &lines.at[i], full);
        }
        print_trials(shape, &lines, trials, all);
    }
    command_lines_free(&lines);
    free(all);
    printf("\n");
    unlink(SHAPE_FILE);
    file_remove_tree(SHAPE_FILE ".nsyscope");
}
