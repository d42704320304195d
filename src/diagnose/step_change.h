/* How the time of a step changed between two runs. nsyscope-loop(7) has the rules. */
#pragma once

#include "diagnose/comparison.h"

/* One kind of step, in both runs: the indexes of its steps that count, in order. */
struct paired_kind {
    vec_u32 steps[SIDES];
    bool is_pooled; /* it has several kinds that could not be paired one by one */
};

struct pairing {
    const struct iterations *runs[SIDES];
    const vec_u32 *steps; /* for each side, all that count */
    VEC(struct paired_kind) kinds;
};

/* Fills in `kinds`. Steps that have no counterpart are in none. */
void pairing_make(struct pairing *pairing);
void pairing_free(struct pairing *pairing);

/*
 * Sets the verdict, and the first difference, from the comparison's `steps` of the two runs.
 * `tolerance` is the share that `same` rules out.
 */
void judge_steps(struct comparison *comparison, const struct iterations *before,
                 const struct iterations *after, double tolerance);
