/* What the two kinds of direct attribution start from: each thread's launches and ranges. */
#pragma once

#include "analysis/direct.h"
#include "base/sort.h"
#include "trace/merge.h"

/*
 * A list of GPU work for each thread, by the start of its launch call, and one more list for the
 * work that has no call. The caller frees the lists and the array.
 */
vec_keyed *direct_launches(const struct subset *subset, bool only_kernels);

/* The next range of a merge that can own work; or no event. */
struct event direct_next_range(struct merge *ranges, const struct subset *subset);

/* Adds all that nsys takes for a thread's NVTX ranges, which includes those of the GIL. */
void direct_add_ranges(struct merge *ranges, const struct profile *profile, uint32_t thread);
