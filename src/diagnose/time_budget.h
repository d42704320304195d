/*
 * One GPU's time in one phase, divided among accounts so that each nanosecond is in at most one.
 * Rules make findings of accounts, which is why no time is counted twice.
 */
#pragma once

#include "analysis/breakdown.h"
#include "analysis/idleness.h"
#include "analysis/launches.h"
#include "habits.h"
#include "phases.h"

enum account {
    ACCOUNT_HOST_RANGE, /* by range */
    ACCOUNT_HOST,       /* late launches that no range covers */
    ACCOUNT_TINY_KERNELS,
    ACCOUNT_SYNC, /* by the range of the call */
    ACCOUNT_BLOCKING_COPY,
    ACCOUNT_ALLOCATION,
    ACCOUNT_LOADING,
    ACCOUNT_PROFILER,
    ACCOUNT_UNEXPLAINED,
    ACCOUNT_UNRECORDED,
    ACCOUNT_GRAPH_GAPS,
    ACCOUNT_LATENCY,
    ACCOUNT_PAGEABLE, /* idle time and exposed copies; those before it are idle time alone */
    ACCOUNT_MIGRATION,
    ACCOUNT_COPIES, /* by direction */
    ACCOUNT_NCCL,
    ACCOUNT_JUMPS, /* from here on they are compute, by the kernel's name */
    ACCOUNT_FP32,
    ACCOUNT_TF32,
    ACCOUNT_HALF,
    ACCOUNT_ATTENTION,
    ACCOUNT_OPTIMIZER,
    ACCOUNT_TRANSFORM,
    ACCOUNT_CAST,
    ACCOUNT_RESHAPE,
    ACCOUNT_ELEMENTWISE,
    ACCOUNT_SMALL_GRID,
    ACCOUNT_KERNEL, /* any other, and graphs that were traced whole */
};

struct cost {
    enum account account;
    int64_t ns;
    int64_t in_outliers_ns;
    int64_t count;
    struct span worst;
    int64_t worst_ns;
    struct event event;      /* of the worst: a range, a call or GPU work; or no event */
    struct event drained_by; /* for a late host: a call in which one of its gaps began, */
    int64_t drained;         /* and how many began in such calls; */
    struct gap_part blocked; /* its time in calls that held it up, */
    int64_t in_launching_ns; /* and that between launches which follow one another */
    bool is_taken;           /* by a finding */
};

struct time_budget {
    struct gpu_scope on;
    enum phase phase;
    struct span stretch; /* from its first moment to its last */
    int64_t whole_ns;    /* that shares are of: the steady steps, or else all phases */
    struct breakdown parts;
    struct idleness idleness;
    vec_tiny_runs runs; /* by start */
    int64_t steps;      /* steady ones, and the outliers among them */
    int64_t outliers;
    int64_t families_ns[FAMILY_COUNT]; /* with whole graphs, these add up to its compute */
    int64_t graphs_ns;
    int64_t narrow_ns; /* in products of 16 bits or fewer on tensor cores */
    VEC(struct cost) costs;
};

/* What all GPUs' time budgets are made from. */
struct budget_source {
    const struct gap_filter *filter;
    const struct iterations *iterations;
    const struct habits *habits;
    vec_u32 steady;
};

/* Fills one for each phase. Kernels are booked only for the steady steps, or for the whole run. */
void budgets_fill(struct time_budget *const budgets[PHASES], struct gpu_scope on,
                  const struct budget_source *source);
void budget_free(struct time_budget *budget);

/* Takes all that is left in an account, as one cost. Its worst case is that of its largest part. */
struct cost budget_take(struct time_budget *budget, enum account account);

/* Adds a part to a sum, whose worst case is that of the part with `*largest_ns`. */
void cost_merge(struct cost *sum, const struct cost *part, int64_t *largest_ns);

/* Moves time from an account's costs, each of which keeps its proportions, until `sum` has `ns`. */
void budget_draw(struct cost *sum, struct time_budget *budget, enum account account, int64_t ns,
                 int64_t *largest_ns);
