/* Two runs side by side. nsyscope-loop(7) has the rules. */
#pragma once

#include "base/statistics.h"
#include "diagnose/findings.h"

enum side_name { BEFORE, AFTER, SIDES };

/* A run, in its scope. */
struct compared {
    const struct selection *selection;
    const struct scope *scope;
    const struct iterations *iterations;
    const char *flaw; /* why the capture cannot be trusted; or NULL */
};

/* A change of a mean, as a share of what it was: 0.05 is 5% more. Any of these may be NAN. */
struct change {
    double share;
    double low; /* its 99% confidence interval */
    double high;
};

struct change change_between(const struct statistics *before, const struct statistics *after);

enum trend {
    TREND_UNKNOWN,
    TREND_SAME,
    TREND_FASTER,
    TREND_SLOWER,
    TREND_NEW,
    TREND_GONE,
    TREND_FEWER,
    TREND_MORE
};

/* "slower", "fewer"; NULL for TREND_UNKNOWN. */
const char *trend_name(enum trend trend);

/* Whether a verdict rules out a slowdown of more than the share `gate`. */
static inline bool verdict_passes(enum trend verdict, struct change change, double gate)
{
    return verdict == TREND_SLOWER ? change.high <= gate : verdict != TREND_UNKNOWN;
}

struct difference {
    enum figure figure;
    struct event example[SIDES]; /* of a kernel or a range: the longest; or no event */
    double ns[SIDES];    /* in each step, or in all where there are none; NAN where unknown */
    double calls[SIDES]; /* likewise */
    struct statistics each[SIDES]; /* of the steps, or of the calls; without their values */
    struct change change;          /* of those */
    enum trend trend;
};

struct comparison {
    bool has_steps;       /* on both sides */
    vec_u32 steps[SIDES]; /* the indexes of those that count */
    vec_text obstacles;   /* why the runs are not comparable */
    vec_text cautions;
    /* FIGURE_STEP first; kernels and ranges last, by the size of their change. */
    VEC(struct difference) differences;
    enum trend verdict;   /* TREND_UNKNOWN is inconclusive */
    char *reason;         /* why it is inconclusive */
    int64_t steps_needed; /* in each run, where too few of them leave the question open; else 0 */
};

struct comparison_input {
    struct compared sides[SIDES];
    bool assumes_comparable; /* obstacles become cautions */
    double tolerance;        /* the share that `same` rules out */
};

void comparison_make(struct comparison *comparison, const struct comparison_input *input);
void comparison_free(struct comparison *comparison);
