/* Exports of the shapes that would show anything quadratic: such a cost grows 16 times, not 4. */
#include <stdio.h>
#include <unistd.h>

#include "bench.h"

/* Each gives expressions in i, which counts to n: one range with one kernel launched inside it. */
static const struct shape {
    const char *name;
    const char *stream;
    const char *thread;
    const char *range_start;
    const char *range_end;
    const char *range_name;
    bool has_root;
} shapes[] = {
    {"5,000 streams", "i % (n / 200)", "1", "100 * i", "100 * i + 50", "'work'", false},
    {"1,000 threads", "7", "1 + i % (n / 1000)", "100 * i", "100 * i + 50", "'work'", false},
    {"a million children under one range", "7", "1", "100 * i", "100 * i + 50", "'child'", true},
    {"ranges 1,000 deep", "7", "1", "100 * i",
     "100 * (n / 1000) * (i / (n / 1000) + 1) - 1 - i % (n / 1000) / 100", "'nested'", false},
    {"one range that spans everything", "7", "1", "100 * i", "100 * i + 50", "'step ' || i", true},
    {"a million distinct names", "7", "1", "100 * i", "100 * i + 50", "'name' || i || 'x'", false},
    {"ranges that all cross", "7", "1", "100 * i", "100 * (i + n / 1000)", "'request'", false},
};

static void write_export(const struct shape *shape, int64_t count)
{
    char *sql = memory_format(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
        "CREATE TEMP VIEW each AS WITH RECURSIVE r(i, n) AS (SELECT 0, max(%lld, 1000) UNION ALL "
        "SELECT i + 1, n FROM r WHERE i + 1 < n)"
        " SELECT i, n, (1 << 24) + %s AS thread FROM r;"
        "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value); INSERT INTO StringIds VALUES (1, "
        "'gemm'), (2, 'cudaLaunchKernel');"
        "CREATE TABLE NVTX_EVENTS AS SELECT %s AS start, %s AS end, 59 AS eventType, %s AS text, "
        "thread AS globalTid FROM each;"
        "INSERT INTO NVTX_EVENTS SELECT -1, 100 * n, 59, 'all', thread FROM each WHERE %d LIMIT 1;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 100 * i + 10 AS start, 100 * i + 20 AS "
        "end, thread AS globalTid,"
        " i + 1 AS correlationId, 2 AS nameId FROM each;"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 100 * i + 30 AS start, 100 * i + 90 AS "
        "end, 0 AS deviceId, %s AS streamId,"
        " i + 1 AS correlationId, 1 << 24 AS globalPid, 1 AS demangledName FROM each;",
        (long long)count, shape->thread, shape->range_start, shape->range_end, shape->range_name,
        shape->has_root, shape->stream);
    unlink("shape.sqlite");
    RUN("sqlite3", "shape.sqlite", sql);
    free(sql);
}

void measure_shapes(const char *program, int64_t size)
{
    static const char keys[] = "Tab Tab o + + + Down Down Up /gemm Enter n Escape t Right Right G "
                               "Up v Down v } O Enter q t 0 G BTab";
    printf("\n%-36s %12s %12s %7s\n", "open and 30 keys, with", "a quarter", "full size", "growth");
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        double seconds[2];
        for (int full = 0; full < 2; full++) {
            write_export(&shapes[i], full ? size : size / 4);
            seconds[full] =
                RUN(program, "render", "--no-cache", "shape.sqlite", "--keys", keys).seconds;
        }
        printf("%-36s %10.2f s %10.2f s %5.1f ×\n", shapes[i].name, seconds[0], seconds[1],
               seconds[1] / seconds[0]);
        fflush(stdout);
    }
    unlink("shape.sqlite");
}
