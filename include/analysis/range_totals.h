/* NVTX ranges by merged name, over all threads and ranks. */
#pragma once

#include "analysis/grouping.h"

/* A group's sums. The GPU's are of the work that the tree gives its ranges, inferred work included.
 */
enum { RANGE_COVERED_NS, RANGE_GPU_NS, RANGE_KERNELS };

/* A key is the merged name, a NUL and the domain. The first sum is the union of a group's ranges.
 */
void range_totals(struct grouping *grouping, const struct selection *selection);
