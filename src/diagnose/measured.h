/* What is taken from one run for a comparison: its steady steps, or all of it where it has none. */
#pragma once

#include "analysis/grouping.h"
#include "diagnose/comparison.h"

struct measured {
    const struct compared *run;
    double steps;                   /* how many, or 1 */
    vec_i64 figures[FIGURE_KERNEL]; /* a value for each step; for the last two, one in all */
    struct grouping kernels;        /* by full name */
    struct grouping ranges;         /* by merged name */
    size_t working_gpus;            /* with at least a hundredth of the busiest one's work */
};

/* Without `steps`, it takes all that is in scope. */
void measured_take(struct measured *measured, const struct compared *run, const vec_u32 *steps);
void measured_free(struct measured *measured);

/* Adds to the comparison's obstacles and cautions. Its differences are there already. */
void comparability_check(struct comparison *comparison, const struct measured sides[SIDES]);
