/* bench PROGRAM FOLDER EVENTS REPEATS [PROFILE [SMALL_PROFILE]]: see README.md. */
#include "bench.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "nsys/database.h"

enum { DEMO_EVENTS_PER_STEP = 750, FULL_EVENTS = 13000000 };

enum figure {
    YARDSTICK,
    FIRST_FRAME,
    FIRST,
    PEAK,
    LATER,
    ITERATIONS,
    DIAGNOSE,
    STEP_PATH,
    STEP_WHAT_IF,
    RUN_PATH,
    RUN_WHAT_IF,
    GRAPH_PEAK,
    PARTIAL,
    QUIT,
    FIGURES
};

struct figures {
    double of[FIGURES]; /* medians, in seconds or bytes */
    struct viewer_costs viewer;
};

static char *yardstick_query(const char *profile)
{
    static const char *const tables[] = {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY",
                                         "CUPTI_ACTIVITY_KIND_MEMSET",
                                         "CUPTI_ACTIVITY_KIND_RUNTIME", "NVTX_EVENTS"};
    struct buffer sql = {0};
    struct database database;
    struct error error;
    if (!database_open(&database, profile, profile, &error))
        bench_fail(profile, error.message);
    for (size_t i = 0; i < LENGTH(tables); i++)
        if (database_has_table(&database, tables[i]))
            buffer_format(&sql, "SELECT sum(end - start) FROM %s;", tables[i]);
    database_close(&database);
    return buffer_take(&sql);
}

static void measure_graph(vec_samples samples[FIGURES], const char *program, const char *profile)
{
    static const char scaling[] = "e=0.5"; /* which any profile has, in work, calls and ranges */
    vec_push(&samples[STEP_PATH], RUN(program, "report", "critical", profile, "--session",
                                      "session", "--iteration", "typical")
                                      .seconds);
    vec_push(&samples[STEP_WHAT_IF], RUN(program, "whatif", profile, "--session", "session",
                                         "--scale", scaling, "--iteration", "typical")
                                         .seconds);
    vec_push(&samples[RUN_PATH],
             RUN(program, "report", "critical", profile, "--session", "session").seconds);
    struct cost whole =
        RUN(program, "whatif", profile, "--session", "session", "--scale", scaling, "--span");
    vec_push(&samples[RUN_WHAT_IF], whole.seconds);
    vec_push(&samples[GRAPH_PEAK], whole.peak_bytes);
}

/* The runs take turns, so that a slow minute of the machine slows the yardstick too. */
static struct figures measure_opens(const char *program, const char *profile, int repeats)
{
    vec_samples samples[FIGURES] = {0};
    char *query = yardstick_query(profile);
    RUN(program, "render", profile, "--session", "session");
    for (int i = 0; i < repeats; i++) {
        vec_push(&samples[YARDSTICK], RUN("sqlite3", "-readonly", profile, query).seconds);
        vec_push(&samples[FIRST_FRAME], measure_first_frame(program, profile));
        struct cost first = RUN(program, "render", profile, "--session", "session", "--no-cache");
        vec_push(&samples[FIRST], first.seconds);
        vec_push(&samples[PEAK], first.peak_bytes);
        vec_push(&samples[LATER], RUN(program, "render", profile, "--session", "session").seconds);
        vec_push(&samples[DIAGNOSE],
                 RUN(program, "diagnose", profile, "--session", "diagnosed", "--no-cache").seconds);
        vec_push(&samples[ITERATIONS], RUN(program, "report", "iterations", profile, "--session",
                                           "session", "--format", "json")
                                           .seconds);
    }
    /* Between the opens, these long runs would change what fresh pages cost the next one. */
    for (int i = 0; i < repeats; i++)
        measure_graph(samples, program, profile);
    struct figures figures = {0};
    take_medians(figures.of, samples, FIGURES);
    file_remove_tree("diagnosed");
    free(query);
    return figures;
}

/* The window is the middle 1% of the capture. */
static void measure_part_and_quit(struct figures *figures, const char *program, const char *profile,
                                  int repeats)
{
    struct span all = figures->viewer.captured;
    int64_t start_ns = all.start_ns + span_length(all) / 2;
    struct short_text start = duration_text_exact(start_ns);
    struct short_text end = duration_text_exact(start_ns + span_length(all) / 100);
    vec_samples parts = {0};
    vec_samples quits = {0};
    for (int i = 0; i < repeats; i++)
        vec_push(&parts, RUN(program, "render", profile, "--session", "session", "--partial",
                             "--trim", start.text, end.text)
                             .seconds);
    for (int i = 0; i < repeats; i++)
        vec_push(&quits, measure_quit(program, profile));
    figures->of[PARTIAL] = quantile(&parts, 0.5);
    figures->of[QUIT] = quantile(&quits, 0.5);
    vec_free(&parts);
    vec_free(&quits);
}

void print_line(const char *what, const char *value, double figure, double target, const char *unit)
{
    printf("%-36s %10s %9.3g %-12s at most %-6g%s\n", what, value, figure, unit, target,
           figure <= target ? "" : "  MISSED");
}

static void print_time(const char *what, double seconds, const struct figures *figures,
                       double target)
{
    char value[32];
    snprintf(value, sizeof value, seconds >= 1 ? "%.2f s" : "%.1f ms",
             seconds >= 1 ? seconds : 1000 * seconds);
    print_line(what, value, seconds / figures->of[YARDSTICK], target, "× yardstick");
}

static void print_figures(const char *profile, const struct figures *large,
                          struct terminal_costs terminal, int repeats)
{
    printf("%s: %s events; %d threads; medians of %d\n\n", file_name(profile),
           number_count((int64_t)large->viewer.events).text, machine_threads(), repeats);
    printf("%-36s %8.2f s\n", "yardstick (sqlite3, sum(end - start))", large->of[YARDSTICK]);
    print_time("first frame", large->of[FIRST_FRAME], large, 0.15);
    print_time("first open", large->of[FIRST], large, 1.2);
    print_time("later open", large->of[LATER], large, 0.05);
    print_time("--partial, on 1%", large->of[PARTIAL], large, 0.4);
    print_time("quitting while the cache is written", large->of[QUIT], large, 0.1);
    print_line("peak memory", number_bytes((int64_t)large->of[PEAK]).text,
               large->of[PEAK] / large->viewer.events, 40, "bytes/event");
    print_time("key to frame, 99th percentile", large->viewer.frame, large, 0.005);
    print_time("a browser's frame, 95th percentile", large->viewer.canvas, large, 0.02);
    print_time("changing the filter", large->viewer.filter, large, 0.05);
    print_time("changing the minimum duration", large->viewer.min_duration, large, 0.1);
    print_time("the whole run's tree", large->viewer.merged, large, 0.5);
    print_time("report iterations", large->of[ITERATIONS], large, 0.5);
    print_time("diagnose, on a first open", large->of[DIAGNOSE], large, 2);
    print_time("a step's critical path", large->of[STEP_PATH], large, 0.2);
    print_time("a step's what-if", large->of[STEP_WHAT_IF], large, 0.2);
    print_time("the run's critical path", large->of[RUN_PATH], large, 4);
    print_time("the run's what-if", large->of[RUN_WHAT_IF], large, 4);
    print_line("sent for a pan", "", terminal.pan / 1000, 4, "kB");
    print_line("sent while idle", "", terminal.idle, 0, "bytes");
}

static void print_growth(const struct figures *small, const struct figures *large)
{
    printf("\nfrom %s events to %.1f times as many:\n",
           number_count((int64_t)small->viewer.events).text,
           large->viewer.events / small->viewer.events);
    print_line("first frame", "", large->of[FIRST_FRAME] / small->of[FIRST_FRAME], 1.5, "times");
    print_line("first open", "", large->of[FIRST] / small->of[FIRST], 12, "times");
    print_line("peak memory", "", large->of[PEAK] / small->of[PEAK], 12, "times");
    print_line("peak memory of the run's what-if",
               number_bytes((int64_t)large->of[GRAPH_PEAK]).text,
               large->of[GRAPH_PEAK] / small->of[GRAPH_PEAK],
               large->viewer.events / small->viewer.events, "times");
    print_line("key to frame", "", large->viewer.frame / small->viewer.frame, 2, "times");
    print_line("a browser's frame", "", large->viewer.canvas / small->viewer.canvas, 2, "times");
}

static char *full_path_of(const char *path)
{
    char *full = realpath(path, NULL);
    if (!full)
        bench_fail(path, "it is not there");
    return full;
}

static char *make_demo(const char *program, int64_t events)
{
    char *steps = memory_format("%lld", (long long)MAX(events / DEMO_EVENTS_PER_STEP, 1));
    char *path = memory_format("demo-%s-steps.sqlite", steps);
    if (access(path, F_OK) != 0)
        RUN(program, "demo", "--steps", steps, "-o", path);
    free(steps);
    return path;
}

/* Makes the two demo profiles, where the user has named none. */
static void measure_profiles(const char *program, char *profiles[2], int64_t events, int repeats)
{
    if (!profiles[0]) {
        profiles[0] = make_demo(program, events);
        profiles[1] = make_demo(program, events / 10);
    }

    /* Programs first, while this one is small: a child's peak memory starts from its parent's. */
    measure_trace(program, (double)events / FULL_EVENTS, repeats);
    printf("\n");
    struct figures figures[2];
    size_t sizes = profiles[1] ? 2 : 1;
    for (size_t i = 0; i < sizes; i++)
        figures[i] = measure_opens(program, profiles[i], repeats);
    int64_t steps = CLAMP(events / 325000, 2, 40);
    struct cost merges[] = {measure_merge(program, steps, repeats),
                            measure_merge(program, 10 * steps, repeats)};
    for (size_t i = 0; i < sizes; i++)
        figures[i].viewer = measure_viewer(profiles[i], repeats);
    struct terminal_costs terminal = measure_terminal(program, profiles[0]);
    measure_part_and_quit(&figures[0], program, profiles[0], repeats);
    print_figures(profiles[0], &figures[0], terminal, repeats);
    printf("\n1,024 digests of %d steps, and of ten times as many:\n", (int)steps);
    print_time("report ranks", merges[0].seconds, &figures[0], 2);
    print_time("report ranks, ten times the steps", merges[1].seconds, &figures[0], 2);
    print_line("its peak memory grows", number_bytes((int64_t)merges[1].peak_bytes).text,
               merges[1].peak_bytes / merges[0].peak_bytes, 1.1, "times");
    if (sizes > 1)
        print_growth(&figures[1], &figures[0]);
    measure_stats(program, profiles[sizes - 1], repeats);
    measure_ncu(program, repeats);
    measure_stacks(program, (double)events / FULL_EVENTS, repeats);
    measure_shapes(program, (double)events / FULL_EVENTS);
}

int main(int count, char *words[])
{
    int64_t events = 0;
    int64_t repeats = 0;
    struct error error;
    if (count < 5 || !number_parse(words[3], &events) || !number_parse(words[4], &repeats) ||
        events < 1 || repeats < 1 || repeats > 1000)
        bench_fail("usage", "bench PROGRAM FOLDER EVENTS REPEATS [PROFILE [SMALL_PROFILE]]");
    memory_tune();
    char *program = full_path_of(words[1]);
    char *profiles[2] = {count > 5 ? full_path_of(words[5]) : NULL,
                         count > 6 ? full_path_of(words[6]) : NULL};
    if (!file_make_folder(words[2], 0777, &error) || chdir(words[2]) != 0)
        bench_fail(words[2], "cannot work in it");
    char *folder = full_path_of(".");
    setenv("XDG_CACHE_HOME", folder, 1);
    setenv("XDG_CONFIG_HOME", folder, 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    measure_commands(program, (double)events / FULL_EVENTS);
    if (!getenv("ONLY_COMMANDS"))
        measure_profiles(program, profiles, events, (int)repeats);
    RUN(program, "cache", "clear");
    free(profiles[0]);
    free(profiles[1]);
    free(folder);
    free(program);
    return EXIT_SUCCESS;
}
