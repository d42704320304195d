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
    const vec_u32 *steps[SIDES]; /* all that count */
    VEC(struct paired_kind) kinds;
};

/* Fills in `kinds`. Steps that have no counterpart are in none. */
void pairing_make(struct pairing *pairing);
void pairing_free(struct pairing *pairing);

struct step_change {
    double ns[SIDES]; /* the mean step of each run, at the mix of the run before */
    struct change change;
    enum trend verdict;   /* TREND_UNKNOWN is inconclusive */
    char *reason;         /* for that */
    int64_t steps_needed; /* in each run, where the interval is too wide; else 0 */
    vec_text cautions;
};

/*
 * `tolerance` is the share that `same` rules out. Both runs have steps. The caller frees the texts.
 */
struct step_change step_change_of(const struct pairing *pairing, double tolerance);
