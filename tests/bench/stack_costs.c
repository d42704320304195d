/* What samples cost: nothing to an open, and about one scan of their frames to a report. */
#include <stdio.h>
#include <unistd.h>

#include "bench.h"

#define PLAIN "unsampled.sqlite"
#define SAMPLED "sampled.sqlite"

/* Each has 16 frames, of 4,096 functions in 8 modules, and one of 20,011 stacks in no order. */
static void add_samples(int64_t count)
{
    char *sql = memory_format(
        "PRAGMA journal_mode = OFF;"
        "CREATE TABLE COMPOSITE_EVENTS (id INTEGER PRIMARY KEY, start INTEGER, cpu INTEGER, "
        "threadState INTEGER, globalTid INTEGER, cpuCycles INTEGER);"
        "CREATE TABLE SAMPLING_CALLCHAINS (id INTEGER, symbol INTEGER, module INTEGER, "
        "kernelMode INTEGER, unresolved INTEGER, originalIP INTEGER, stackDepth INTEGER);"
        "INSERT INTO StringIds SELECT 1000000 + value, iif(value < 4096, "
        "'void space::function' || value || '<float>(int)', '/lib/lib' || value || '.so') "
        "FROM generate_series(0, 4103);"
        "INSERT INTO COMPOSITE_EVENTS SELECT value, value * (last / %lld), 0, 1, thread, 1 FROM "
        "(SELECT max(end) AS last, min(globalTid) AS thread FROM CUPTI_ACTIVITY_KIND_RUNTIME), "
        "generate_series(1, %lld);"
        "INSERT INTO SAMPLING_CALLCHAINS SELECT id, 1000000 + ((id * 7919 %% 20011 >> value) * 31 "
        "+ value) %% 4096, 1004096 + value / 2, 0, 0, 140000000000000 + id, value "
        "FROM COMPOSITE_EVENTS CROSS JOIN generate_series(0, 15);",
        (long long)count, (long long)count);
    RUN("sqlite3", SAMPLED, sql);
    free(sql);
}

static double first_open(const char *program, const char *profile)
{
    return RUN(program, "render", profile, "--no-cache").seconds;
}

void measure_stacks(const char *program, double scale, int repeats)
{
    enum { SCAN, REPORT, WITHOUT, WITH, FIGURES };
    vec_samples samples[FIGURES] = {0};
    double medians[FIGURES];
    int64_t count = MAX(number_rounded(1e6 * scale), 1);
    struct short_text steps = short_text_of("%lld", (long long)count / 600 + 1);
    unlink(PLAIN);
    RUN(program, "demo", "--steps", steps.text, "-o", PLAIN);
    RUN("cp", PLAIN, SAMPLED);
    add_samples(count);
    RUN(program, "render", SAMPLED);
    for (int i = 0; i < repeats; i++) {
        vec_push(&samples[SCAN],
                 RUN("sqlite3", "-readonly", SAMPLED, "SELECT sum(symbol) FROM SAMPLING_CALLCHAINS")
                     .seconds);
        vec_push(&samples[REPORT], RUN(program, "report", "samples", SAMPLED).seconds);
        vec_push(&samples[WITHOUT], first_open(program, PLAIN));
        vec_push(&samples[WITH], first_open(program, SAMPLED));
    }
    take_medians(medians, samples, FIGURES);
    printf("\n%s samples of 16 frames, which sqlite3 scans in %.2f s:\n", number_count(count).text,
           medians[SCAN]);
    print_line("report samples", short_text_of("%.2f s", medians[REPORT]).text,
               medians[REPORT] / medians[SCAN], 2, "× that");
    print_line("first open, against one without", short_text_of("%.2f s", medians[WITH]).text,
               medians[WITH] / medians[WITHOUT], 1.1, "times");
    RUN("rm", "-rf", PLAIN, SAMPLED, PLAIN ".nsyscope", SAMPLED ".nsyscope");
}
