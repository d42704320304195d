/* The benchmark's parts. Every figure is printed beside a yardstick from the same run. */
#pragma once

#include "base/duration.h"
#include "base/number.h"
#include "base/vec.h"

typedef VEC(double) vec_samples;

double seconds_now(void);

/* Sorts the samples. The median is quantile 0.5. */
double quantile(vec_samples *samples, double share);

/* Of `count` series, which it frees; 0 for an empty one. */
void take_medians(double *medians, vec_samples *samples, size_t count);

struct cost {
    double seconds;
    double peak_bytes;
    double cpu_seconds;
};

/* Runs a program with its output discarded. Ends the benchmark if it fails. */
struct cost run_program(const char *const arguments[]);

/* The same, but gives the status of wait(). SIGPROF ends the program after that much CPU time. */
struct cost try_program(const char *const arguments[], double most_cpu_seconds, int *status);

#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL})

/* In seconds, from inside the viewer at 200x50. */
struct viewer_costs {
    double events;
    struct span captured;
    double frame;  /* 99th percentile */
    double filter; /* the slowest of several, each as its median */
    double min_duration;
    double merged;
    double canvas; /* the answer to a browser's frame; 95th percentile */
};

struct viewer_costs measure_viewer(const char *profile, int repeats);

/* In bytes, sent to a 120x36 terminal. */
struct terminal_costs {
    double pan;
    double idle;
};

/* Seconds until a pty has the first frame with lanes, without a cache. */
double measure_first_frame(const char *program, const char *profile);

/* Seconds from the key that quits to the program's end, while it writes the cache. */
double measure_quit(const char *program, const char *profile);

struct terminal_costs measure_terminal(const char *program, const char *profile);

/*
 * Prints how costs grow from a quarter of their size on exports of awkward shapes. With `scale` 1,
 * the first runs the viewer on a million ranges, and the second every command on up to 200,000.
 */
void measure_shapes(const char *program, double scale);
void measure_commands(const char *program, double scale);

/* The words of one run of the program, which SHAPE_FILE is among. */
struct command_line {
    char *title;
    vec_text words;
};

typedef VEC(struct command_line) vec_command_lines;

#define SHAPE_FILE "shape.sqlite"

/* One for each way to run a command of the registry on a profile that lasts `length_ns`. */
vec_command_lines command_lines_of(int64_t length_ns);
void command_lines_free(vec_command_lines *lines);

/* Prints how much faster than `nsys stats` the reports are, without a cache. */
void measure_stats(const char *program, const char *profile, int repeats);

/* The same for `ncu`, on the report that NCU_REPORT names. */
void measure_ncu(const char *program, int repeats);

/* With `scale` 1, on a million samples. */
void measure_stacks(const char *program, double scale, int repeats);

/* With `scale` 1, on 1 GB of JSON. */
void measure_trace(const char *program, double scale, int repeats);

void print_line(const char *what, const char *value, double figure, double target,
                const char *unit);

/* Frees the samples. */
void print_comparison(const char *name, vec_samples *theirs, vec_samples *ours, double target);

_Noreturn void bench_fail(const char *what, const char *why);

/* `report ranks` on the digests of 1,024 ranks of that many steps. */
struct cost measure_merge(const char *program, int64_t steps, int repeats);
