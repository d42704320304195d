/*
 * Kernels can overlap on one stream: with dependent launch, one starts early and waits for the one
 * before. Its exclusive time is the part that no earlier work of its stream covers.
 */
#pragma once

#include "analysis/selection.h"

struct exclusive {
    const struct subset *subset;
    vec_i64 hidden_ns; /* for each piece of work; empty where none overlaps */
};

void exclusive_init(struct exclusive *exclusive, const struct subset *subset);
void exclusive_free(struct exclusive *exclusive);

/* Within the subset's window. */
static inline int64_t exclusive_ns(const struct exclusive *exclusive, uint32_t work)
{
    return subset_time_of(exclusive->subset, work) -
           (exclusive->hidden_ns.count ? exclusive->hidden_ns.at[work] : 0);
}
