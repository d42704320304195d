/*
 * One GPU's time, divided among accounts so that each nanosecond is in at most one. Rules make
 * findings of accounts, which is why no time is counted twice.
 */
#pragma once

#include "analysis/breakdown.h"
#include "analysis/idleness.h"
#include "analysis/launches.h"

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
    ACCOUNT_LATENCY,
    ACCOUNT_PAGEABLE, /* idle time and exposed copies; those before it are idle time alone */
    ACCOUNT_COPIES,   /* by direction */
    ACCOUNT_NCCL,
    ACCOUNT_KERNEL, /* by name */
};

struct cost {
    enum account account;
    int64_t ns;
    int64_t in_steps_ns; /* of the steady ones */
    int64_t in_outliers_ns;
    int64_t count;
    struct span worst;
    int64_t worst_ns;
    struct event event;      /* of the worst: a range, a call or GPU work; or no event */
    struct event drained_by; /* for a range: a call in which one of its gaps began */
    int64_t drained;         /* how many began in such calls */
    bool is_taken;           /* by a finding */
};

struct ledger {
    struct gpu_scope on;
    struct span stretch;
    struct breakdown parts;
    struct idleness idleness;
    vec_tiny_runs runs; /* by start */
    int64_t steps;      /* steady ones in the stretch, and the outliers among them */
    int64_t outliers;
    VEC(struct cost) costs;
};

void ledger_fill(struct ledger *ledger, struct gpu_scope on, const struct gap_filter *filter,
                 const struct iterations *iterations);
void ledger_free(struct ledger *ledger);

/* Takes all that is left in an account, as one cost. Its worst case is that of its largest part. */
struct cost ledger_take(struct ledger *ledger, enum account account);

/* Moves time from an account's costs, each of which keeps its proportions, until `sum` has `ns`. */
void ledger_draw(struct cost *sum, struct ledger *ledger, enum account account, int64_t ns,
                 int64_t *largest_ns);
