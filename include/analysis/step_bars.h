/* All steps of a run as a few hundred bars, each with the slowest of some neighbours. */
#pragma once

#include "analysis/selection.h"

/* What bounds a step is a family of work, or one of these. */
enum { BOUND_IDLE = WORK_FAMILIES, BOUND_UNKNOWN };

struct step_bar {
    uint32_t first; /* it stands for the steps from this one up to the next bar's */
    uint32_t slowest;
    unsigned bound; /* of the slowest */
};

typedef VEC(struct step_bar) vec_step_bars;

/* Whether a bar would rather show `step` than `other`: a steady step first, and then the slower. */
bool step_outweighs(const struct iterations *iterations, uint32_t step, uint32_t other);

/* O(steps). The bounds are unknown. The caller frees the bars. */
vec_step_bars step_bars_of(const struct iterations *iterations);

/* Reads a bounded sample of the work. */
void step_bars_find_bounds(vec_step_bars *bars, const struct iterations *iterations,
                           const struct selection *selection);
