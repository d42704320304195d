/* The gaps that a scope asks about, their totals, and one gap in words. */
#pragma once

#include "analysis/details.h"
#include "graph/reasons.h"

/*
 * A scope never makes a gap: what it leaves out still keeps the GPU busy. Its minimum duration is
 * that of a gap, and its names keep the gaps whose next work or whose range they keep.
 */
struct gap_filter {
    const struct scope *scope;
    struct selection named;    /* without subsets where the scope has no names */
    VEC(vec_bits) named_nodes; /* by file: the nodes that those keep, and all below them */
};

bool gap_filter_init(struct gap_filter *filter, const struct trace *trace,
                     const struct scope *scope, int threads, struct error *error);
void gap_filter_free(struct gap_filter *filter);

/* The walk's next gap that the filter keeps. */
bool gap_filter_next(const struct gap_filter *filter, struct explainer *explainer,
                     struct gap_walk *walk, struct gap *gap);

struct idle_total {
    int64_t ns;
    int64_t gaps;
    struct gap largest; /* that has most of it */
    int64_t largest_ns;
    struct event event; /* in that gap: the call of a reason, or a range; or no event */
};

/* Each of the two divisions adds up to the whole. */
struct idleness {
    int64_t span_ns;
    struct idle_total whole;
    struct idle_total by_reason[REASONS];
    MAP(struct idle_total) by_range; /* by merged name; the largest first, once it is finished */
};

void idleness_of(struct idleness *idleness, struct gpu_scope on, const struct gap_filter *filter);

/* The same in steps: zero it, set its span, add each gap, and finish. */
void idleness_add(struct idleness *idleness, const struct gap *gap,
                  const struct gap_account *account, struct event range);
void idleness_finish(struct idleness *idleness);

void idleness_free(struct idleness *idleness);

/* "is idle for 12.0 s (97% of 12.4 s); the largest ...". `is_part` if the scope picks gaps. */
void idleness_describe(struct buffer *out, const struct idleness *idleness, bool is_part);

/* "nothing was launched: host in an OS wait (poll)". */
void gap_add_summary(struct buffer *out, const struct gap_account *account);

/* All that is known of a gap. */
void gap_details(vec_details *details, const struct trace *trace, const struct gap *gap);
