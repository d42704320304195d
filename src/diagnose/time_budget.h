/*
 * One GPU's time in one phase, divided among accounts so that each nanosecond is in at most one.
 * Rules make findings of accounts, which is why no time is counted twice.
 */
#pragma once

#include "analysis/breakdown.h"
#include "analysis/launches.h"
#include "graph/idleness.h"
#include "graph/trial.h"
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
    ACCOUNT_NO_CORE,
    ACCOUNT_GIL,
    ACCOUNT_UNEXPLAINED,
    ACCOUNT_UNRECORDED,
    ACCOUNT_GRAPH_GAPS,
    ACCOUNT_PAGEABLE, /* idle time and exposed copies; those before it are idle time alone */
    ACCOUNT_MIGRATION,
    ACCOUNT_COPIES, /* by direction */
    ACCOUNT_NCCL,
    ACCOUNT_JUMPS, /* from here on they are compute, by the kernel's name */
    ACCOUNT_FP32,
    ACCOUNT_TF32,
    ACCOUNT_HALF,
    ACCOUNT_ATTENTION, /* from here to ACCOUNT_ELEMENTWISE, the remedy is fewer kernels */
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
    int64_t largest_ns;      /* of a sum: its largest part, whose worst case it has */
    struct event event;      /* of the worst: a range, a call or GPU work; or no event */
    struct event drained_by; /* for a late host: a call in which one of its gaps began, */
    int64_t drained;         /* and how many began in such calls; */
    struct gap_part blocked; /* its time in calls that held it up, */
    int64_t in_launching_ns; /* and that between launches which follow one another */
    int64_t off_cpu_ns;      /* its time off the CPU, in no call */
    bool is_taken;           /* by a finding; */
    uint32_t finding;        /* its position plus one, or 0 */
};

/* One addition to a cost. Only those in the part that is replayed are kept. */
struct booking {
    struct span span;
    int64_t ns;
    struct event event;
    uint32_t cost;
    uint32_t step; /* or NONE */
};

/* GPU work that was booked, for metric_evidence.h to read the samples of. */
struct sampled_work {
    uint32_t event;
    enum account account;
};

struct time_budget {
    struct diagnosis *diagnosis;
    struct gpu_scope on;
    enum phase phase;
    vec_spans spans;     /* the phase's time, in order */
    struct span stretch; /* from its first moment to its last */
    int64_t whole_ns;    /* that shares are of: the steady steps, or else all phases */
    struct breakdown parts;
    struct idleness idleness;
    vec_tiny_runs runs; /* by start */
    int64_t steps;      /* steady ones, and the outliers among them */
    int64_t outliers;
    int64_t families_ns[FAMILY_COUNT]; /* with whole graphs, these add up to its compute */
    int64_t graphs_ns;
    int64_t narrow_ns;      /* in products of 16 bits or fewer on tensor cores */
    int64_t explained_ns;   /* how much of the outliers' excess its findings hold */
    MAP(struct cost) costs; /* by account and subject */
    VEC(struct booking) bookings;
    VEC(struct sampled_work) sampled_work; /* empty for a profile without counters */
};

struct gpu_budgets {
    struct gpu_scope on;
    struct phases phases;
    struct time_budget in[PHASES];
};

struct diagnosis {
    struct diagnosis_input input;
    struct gap_filter filter;
    struct habits habits;
    vec_u32 steady;        /* the steps that count */
    enum phase main_phase; /* PHASE_STEADY; or PHASE_RUN without such steps */
    VEC(struct gpu_budgets) gpus;
    vec_findings *findings;
    MAP(char *) subjects; /* of the findings, by their ids */
    struct trial trial;
    struct span sampled; /* the time of the trial's graph; SPAN_NONE where it predicts nothing */
    bool has_straggler;
    bool is_broken; /* the capture */
};

/* Fills the budgets of the GPU `gpu->on`. Kernels are booked only in the main phase. */
void budgets_fill(struct gpu_budgets *gpu, struct diagnosis *diagnosis);
void budgets_free(struct gpu_budgets *gpu);

/* Adds to the budget of the span's phase. Gives NULL, and adds nothing, unless `ns` is positive. */
struct cost *book(struct gpu_budgets *gpu, enum account account, uint32_t subject, struct span span,
                  int64_t ns, struct event event);
void book_gaps(struct gpu_budgets *gpu, struct time_budget *budget);
void book_kernels(struct gpu_budgets *gpu, struct time_budget *budget);

/* Takes all that is left in an account, as one cost. Its worst case is that of its largest part. */
struct cost budget_take(struct time_budget *budget, enum account account);

void cost_merge(struct cost *sum, const struct cost *part);

/* Moves time from an account's costs, each of which keeps its proportions, until `sum` has `ns`. */
void budget_draw(struct cost *sum, struct time_budget *budget, enum account account, int64_t ns);
