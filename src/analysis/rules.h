/* A rule is one file, rule_NAME.c, and one line here. Each is given every GPU's ledger in turn. */
#pragma once

#include "analysis/findings.h"
#include "ledger.h"

/* In order: what an earlier one takes, a later one does not see. */
/* clang-format off */
#define RULES(X) \
    X(imbalance) \
    X(starved) \
    X(tiny_kernels) \
    X(sync) \
    X(blocking_copies) \
    X(pageable) \
    X(copies) \
    X(allocation) \
    X(loading) \
    X(profiler) \
    X(nccl) \
    X(idle) \
    X(kernel)
/* clang-format on */

struct diagnosis {
    const struct diagnosing *diagnosing;
    VEC(struct ledger) ledgers;
    vec_i64 explained_ns; /* for each ledger: how much of the outliers' excess its findings hold */
    vec_findings *findings;
    bool has_straggler;
};

#define DECLARE_RULE(name) void rule_##name(struct diagnosis *diagnosis, struct ledger *ledger);
RULES(DECLARE_RULE)
#undef DECLARE_RULE

/* These are about the job as a whole, and come first and last. */
void rule_straggler(struct diagnosis *diagnosis);
void rule_outliers(struct diagnosis *diagnosis);

/*
 * Adds a finding for a cost, for the rule to word; or none, and NULL, where nothing is lost.
 * `subject` tells it from the rule's others on that GPU, and may be "".
 */
struct finding *finding_add(struct diagnosis *diagnosis, const struct ledger *ledger,
                            const char *rule, const char *subject, const struct cost *cost);

/* `nsys analyze` reports any gap of half a second. */
#define LONG_GAP_NS (500 * MILLISECOND_NS)

/* Whether it is large enough to report by itself. */
bool cost_matters(const struct diagnosis *diagnosis, const struct cost *cost, int64_t span_ns);

/* " in 'loss.item'", for the user's range around an event; or nothing. */
void finding_add_range(struct buffer *out, struct event event);

/* A sentence with one row of `report gaps --by cause`. */
void finding_add_idle_by(struct buffer *out, const struct ledger *ledger, enum reason reason);

static inline struct word ledger_share(const struct ledger *ledger, int64_t ns)
{
    return number_percent((double)ns / (double)MAX(ledger->parts.span_ns, 1));
}
