/* A rule is one file, rule_NAME.c, that defines rule_NAME(); and one line in RULES. */
#pragma once

#include "time_budget.h"
#include "trace/format.h"

/*
 * The rules run in this order, and time that one has taken is hidden from the later ones.
 *   ONCE: is called once, for the whole job.
 *   EACH: is called for each time budget, and adds its own findings.
 *   TAKE: has a finding with that id made of all that is left in an account, and only words it.
 */
/* clang-format off */
#define RULES(ONCE, EACH, TAKE) \
    ONCE(capture) \
    ONCE(straggler) \
    EACH(imbalance) \
    EACH(cores) \
    EACH(gil) \
    EACH(starved) \
    TAKE(tiny_kernels, "launch-bound", ACCOUNT_TINY_KERNELS) \
    TAKE(graph_gaps, "graph-gaps", ACCOUNT_GRAPH_GAPS) \
    TAKE(sync, "sync", ACCOUNT_SYNC) \
    TAKE(blocking_copies, "blocking-copies", ACCOUNT_BLOCKING_COPY) \
    TAKE(pageable, "pageable-copies", ACCOUNT_PAGEABLE) \
    EACH(copies) \
    TAKE(migration, "page-migration", ACCOUNT_MIGRATION) \
    TAKE(allocation, "allocation", ACCOUNT_ALLOCATION) \
    TAKE(loading, "module-loading", ACCOUNT_LOADING) \
    TAKE(profiler, "profiler", ACCOUNT_PROFILER) \
    TAKE(nccl, "exposed-nccl", ACCOUNT_NCCL) \
    TAKE(idle, "idle", ACCOUNT_UNEXPLAINED) \
    TAKE(jumps, "unsteady-gpu", ACCOUNT_JUMPS) \
    EACH(precision) \
    TAKE(attention, "unfused-attention", ACCOUNT_ATTENTION) \
    TAKE(optimizer, "unfused-optimizer", ACCOUNT_OPTIMIZER) \
    EACH(layout) \
    TAKE(elementwise, "elementwise-runs", ACCOUNT_ELEMENTWISE) \
    TAKE(small_grids, "small-grids", ACCOUNT_SMALL_GRID) \
    EACH(kernel) \
    EACH(compute) \
    ONCE(outliers) \
    ONCE(spinning) \
    ONCE(gil_without_gpu) \
    ONCE(cores_without_gpu)
/* clang-format on */

#define DECLARE_ONCE(name) void rule_##name(struct diagnosis *diagnosis);
#define DECLARE_EACH(name) void rule_##name(struct time_budget *budget);
#define DECLARE_TAKE(name, id, account) \
    void rule_##name(struct finding *finding, struct time_budget *budget, struct cost cost);
RULES(DECLARE_ONCE, DECLARE_EACH, DECLARE_TAKE)

/*
 * Adds a finding for a cost, for the rule to word. Gives NULL, and adds none, for a cost of no
 * time. `subject` tells it from the rule's other findings on that GPU, and may be "".
 */
struct finding *finding_add(struct time_budget *budget, const char *rule, const char *subject,
                            const struct cost *cost);

/* A finding about threads, of which the profile does not show the cost. The rule words it. */
struct finding *finding_add_of_host(struct diagnosis *diagnosis, const char *rule,
                                    const struct profile *profile, struct span window);

/* The time in scope of a profile without GPU work; SPAN_NONE for any other. */
struct span diagnosis_host_span(const struct diagnosis *diagnosis, const struct profile *profile);

/* Opens the trial before the budgets are filled; and later sets the findings' gains by it. */
void gains_open(struct diagnosis *diagnosis);
void gains_find(struct diagnosis *diagnosis);

/* Joins the findings that several phases or GPUs share, completes their ids, and orders them. */
void findings_settle(vec_findings *findings, const struct diagnosis_input *input);

/* `nsys analyze` reports any gap of half a second. */
#define LONG_GAP_NS (500 * MILLISECOND_NS)

/* Whether a cost has that share of the budget's time, or holds a long gap. */
bool cost_reaches(const struct cost *cost, const struct time_budget *budget, double share);

/*
 * Takes an account of one cost, if that has the usual share and that many gaps. Else it gives a
 * cost of no time, and the account's time becomes plain lateness of the host.
 */
struct cost budget_take_if_telling(struct time_budget *budget, enum account account,
                                   int64_t fewest_gaps);

/* Advice for any program, and then for each framework how to follow it, or NULL. */
struct advice {
    const char *what;
    const char *plain; /* for a program without a framework */
    const char *cupy;
    const char *tensorflow;
    const char *jax;
    const char *pytorch;
    const char *tensorrt;
};

void finding_advise(struct finding *finding, const struct time_budget *budget,
                    struct advice advice);

/* For a host that launches more slowly than the GPU runs. */
void finding_advise_on_launches(struct finding *finding, const struct time_budget *budget);

/* " in 'loss.item'", for the user's range around an event; or nothing. */
void finding_add_range(struct buffer *out, struct event event);

/*
 * Adds what the samples say of the GPU's gaps: of their parts in ranges like that one, or of all
 * for no event.
 */
void finding_add_samples(struct finding *finding, const struct time_budget *budget,
                         struct event range);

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
