/* A rule is one file, rule_NAME.c, and one line here. Each is given every time budget in turn. */
#pragma once

#include "time_budget.h"
#include "trace/format.h"

/* In order: what an earlier one takes, a later one does not see. */
/* clang-format off */
#define RULES(X) \
    X(imbalance) \
    X(starved) \
    X(tiny_kernels) \
    X(graph_gaps) \
    X(sync) \
    X(blocking_copies) \
    X(pageable) \
    X(copies) \
    X(migration) \
    X(allocation) \
    X(loading) \
    X(profiler) \
    X(nccl) \
    X(idle) \
    X(jumps) \
    X(precision) \
    X(attention) \
    X(optimizer) \
    X(layout) \
    X(elementwise) \
    X(small_grids) \
    X(kernel) \
    X(compute)
/* clang-format on */

typedef VEC(struct time_budget) vec_budgets;

struct diagnosis {
    const struct diagnosing *diagnosing;
    struct habits habits;
    vec_budgets budgets[PHASES]; /* each has one for each GPU */
    enum phase main_phase;       /* PHASE_STEADY, or PHASE_RUN */
    vec_i64 explained_ns; /* for each GPU: how much of the outliers' excess its findings hold */
    vec_findings *findings;
    struct interner subjects; /* of the findings, by their ids */
    vec_text subject_names;
    bool has_rare_stalls; /* so that the outliers are one-off work */
    bool has_straggler;
    bool is_broken; /* the capture */
};

#define DECLARE_RULE(name) \
    void rule_##name(struct diagnosis *diagnosis, struct time_budget *budget);
RULES(DECLARE_RULE)
#undef DECLARE_RULE

/* These are about the job as a whole. The last comes after all others, and these two before. */
void rule_capture(struct diagnosis *diagnosis);
void rule_straggler(struct diagnosis *diagnosis);
void rule_outliers(struct diagnosis *diagnosis);

/*
 * Adds a finding for a cost, for the rule to word; or none, and NULL, where nothing is lost.
 * `subject` tells it from the rule's others on that GPU, and may be "".
 */
struct finding *finding_add(struct diagnosis *diagnosis, const struct time_budget *budget,
                            const char *rule, const char *subject, const struct cost *cost);

/* The same for kernels' time, which `report kernels` shows. */
struct finding *finding_add_compute(struct diagnosis *diagnosis, const struct time_budget *budget,
                                    const char *rule, const char *subject, const struct cost *cost);

/* Joins those that several phases or GPUs have in common, completes their ids, and orders them. */
void findings_settle(vec_findings *findings, const struct diagnosing *diagnosing);

/* `nsys analyze` reports any gap of half a second. */
#define LONG_GAP_NS (500 * MILLISECOND_NS)

/* Whether it has that share of the time budget's time, or a long gap. */
bool cost_reaches(const struct cost *cost, const struct time_budget *budget, double share);

/*
 * What holds for any program, and then the way to do it in this one's framework. Any may be NULL.
 */
struct advice {
    const char *what;
    struct {
        const char *plain; /* for a program with none */
        const char *cupy;
        const char *tensorflow;
        const char *jax;
        const char *pytorch;
        const char *tensorrt;
    } how;
};

void finding_advise(struct finding *finding, const struct diagnosis *diagnosis,
                    struct advice advice);

/* For a host that launches more slowly than the GPU runs. */
void finding_advise_on_launches(struct finding *finding, const struct diagnosis *diagnosis);

/* " in 'loss.item'", for the user's range around an event; or nothing. */
void finding_add_range(struct buffer *out, struct event event);

/* A sentence with one row of `report gaps --by cause`. */
void finding_add_idle_by(struct buffer *out, const struct time_budget *budget, enum reason reason);

/* A sentence: "450 kernels a step take 121 ms; the largest part is NAME in 'forward'." */
void finding_add_kernels(struct buffer *out, const struct time_budget *budget,
                         const struct cost *cost);

/* "121 ms a step" and "450 kernels a step"; outside the steady steps, the whole of it. */
struct short_text budget_time(const struct time_budget *budget, int64_t ns);
struct short_text budget_count(const struct time_budget *budget, int64_t count, const char *noun);

static inline struct short_text budget_share(const struct time_budget *budget, int64_t ns)
{
    return number_percent((double)ns / (double)MAX(budget->whole_ns, 1));
}
