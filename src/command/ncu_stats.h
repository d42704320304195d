/* What `ncu stats` and `ncu bench` share. */
#pragma once

#include "analysis/benchmark.h"
#include "request/request.h"

/* In a folder of `ncu bench`: which report is a run of which configuration. */
#define BENCH_FILE "bench.json"

enum { BENCH_VERSION = 1, MOST_CONFIGURATIONS = 10000 };

#define STATS_PARAMETERS                                                      \
    {.name = "param",                                                         \
     .type = PARAMETER_TEXT,                                                  \
     .placeholder = "n=512,1024",                                             \
     .help = "a parameter and its values; repeat to sweep several",           \
     .repeats = true},                                                        \
        {.name = "runs",                                                      \
         .type = PARAMETER_INTEGER,                                           \
         .placeholder = "N",                                                  \
         .help = "the number of runs of each configuration",                  \
         .least = 1,                                                          \
         .most = 100000},                                                     \
        {.name = "metric",                                                    \
         .type = PARAMETER_TEXT,                                              \
         .placeholder = "A,B",                                                \
         .help = "the metrics to measure (default: the duration)"},           \
        {.name = "derive",                                                    \
         .type = PARAMETER_TEXT,                                              \
         .placeholder = "NAME[UNIT]=EXPRESSION",                              \
         .help = "compute a figure from metrics and parameters"},             \
        {.name = "normalize",                                                 \
         .type = PARAMETER_TEXT,                                              \
         .placeholder = "ANNOTATION",                                         \
         .help = "divide each mean by this annotation's mean"},               \
        {.name = "combine",                                                   \
         .type = PARAMETER_CHOICE,                                            \
         .choices = CHOICES("sum", "max", "min", "mean"),                     \
         .help = "how to combine several kernels of one run"},                \
        {.name = "ignore",                                                    \
         .type = PARAMETER_TEXT,                                              \
         .placeholder = "KERNEL",                                             \
         .help = "leave this kernel function out; may be repeated",           \
         .repeats = true},                                                    \
    {                                                                         \
        .name = "annotation", .type = PARAMETER_TEXT, .placeholder = "RANGE", \
        .help = "keep only this NVTX range; may be repeated", .repeats = true \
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
