/* NVTX ranges by merged name, over all threads and ranks. */
#pragma once

#include "analysis/grouping.h"

/* A group's sums: the union of its ranges, and the work that the tree gives them, inferred too. */
enum { RANGE_COVERED_NS, RANGE_GPU_NS, RANGE_KERNELS };

/*
 * A key is the merged name, a NUL and the domain. A group has a count of 0 where the scope holds
 * replays of what its ranges captured, and none of those ranges.
 */
void range_totals(struct grouping *grouping, const struct selection *selection);
