/* Statistics over repeated runs, as Nsight Python computes them. nsyscope-ncu(7) has the rules. */
#pragma once

#include "analysis/selection.h"
#include "base/document.h"
#include "ncu/launch_set.h"

enum combining { COMBINE_NEVER, COMBINE_SUM, COMBINE_MAX, COMBINE_MIN, COMBINE_MEAN };

struct measure_name {
    char *name;
    char *unit;
    char *expression; /* NULL for one that is measured */
};

/* The runs of one annotation in one configuration. */
struct trial {
    uint32_t annotation;
    uint32_t configuration;
    VEC(double) values; /* for each run, one of each measure; NAN where it is missing */
};

struct benchmark {
    /* These are set first. */
    VEC(struct measure_name) measures; /* the measured ones first */
    vec_text ignored;                  /* functions */
    vec_text chosen;                   /* annotations; none for all */
    enum combining combining;

    struct interner annotations;
    struct interner labels;   /* of the configurations */
    json_t *parameters;       /* an array, with an object for each of those */
    MAP(struct trial) trials; /* by annotation and configuration */
    int64_t dropped;          /* launches outside any annotation */
    bool guessed;             /* configurations were told apart by their launches */
};

/* How the runs follow each other in a file: configuration by configuration. */
struct layout {
    const json_t *configurations; /* an array of objects; or NULL where they are not known */
    int64_t runs;                 /* of each; or 0 */
};

bool benchmark_add_report(struct benchmark *benchmark, struct ncu_report *report,
                          struct layout layout, struct error *error);

/* Each range is a run. Its measures are "cpu_ns", "gpu_ns" and "kernels". */
bool benchmark_add_ranges(struct benchmark *benchmark, const struct selection *selection,
                          struct layout layout, struct error *error);
void benchmark_free(struct benchmark *benchmark);

/* "n=512 tile=16". */
void configuration_add_label(struct buffer *out, json_t *configuration);

/* All but `runs` are NAN where they are not defined. */
struct trial_figures {
    int64_t runs;
    double mean;
    double deviation;
    double least;
    double most;
    double low;
    double high;
    double relative; /* in percent */
};

struct trial_figures trial_figures(const struct benchmark *benchmark, const struct trial *trial,
                                   size_t measure);

/* NULL where there is none. */
const struct trial *benchmark_find(const struct benchmark *benchmark, uint32_t annotation,
                                   uint32_t configuration);
