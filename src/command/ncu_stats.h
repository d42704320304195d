/* What `ncu stats` and `ncu bench` share. */
#pragma once

#include "analysis/benchmark.h"
#include "request/request.h"

/* In a folder of `ncu bench`: which report is a run of which configuration. */
#define BENCH_FILE "bench.json"

enum { BENCH_VERSION = 1, MOST_CONFIGURATIONS = 10000 };

#define STATS_PARAMETERS                                                                         \
    {"param", PARAMETER_TEXT, "n=512,1024",                                                      \
     .help = "a parameter and its values; repeat to sweep several", .repeats = true},            \
        {"runs",     PARAMETER_INTEGER, "N", .help = "the number of runs of each configuration", \
         .least = 1, .most = 100000},                                                            \
        {"metric", PARAMETER_TEXT, "A,B",                                                        \
         .help = "the metrics to measure (default: the duration)"},                              \
        {"derive", PARAMETER_TEXT, "NAME[UNIT]=EXPRESSION",                                      \
         .help = "compute a figure from metrics and parameters"},                                \
        {"normalize", PARAMETER_TEXT, "ANNOTATION",                                              \
         .help = "divide each mean by this NVTX range's mean"},                                  \
        {"combine", PARAMETER_CHOICE, .choices = CHOICES("sum", "max", "min", "mean"),           \
         .help = "how to combine several kernels of one run"},                                   \
        {"ignore", PARAMETER_TEXT, "KERNEL",                                                     \
         .help = "leave this kernel function out; may be repeated", .repeats = true},            \
    {                                                                                            \
        "annotation", PARAMETER_TEXT, "RANGE",                                                   \
            .help = "keep only this NVTX range; may be repeated", .repeats = true                \
    }

/* Reads those flags. The caller releases `*configurations`, which is NULL without --param. */
bool ncu_stats_prepare(struct benchmark *benchmark, json_t **configurations,
                       const struct request *request, const char *usual_metrics,
                       struct error *error);

/* Adds the reports that a folder's BENCH_FILE lists. */
bool ncu_stats_add_sweep(struct benchmark *benchmark, const char *folder, struct result *result,
                         struct error *error);

bool ncu_stats_add_rows(struct result *result, const struct benchmark *benchmark,
                        const struct request *request, struct error *error);
