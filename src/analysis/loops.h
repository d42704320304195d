/* The ways of finding a loop. Each adds its turns, in any order, and sets the method and the basis.
 */
#pragma once

#include "analysis/iterations.h"

void find_range_loop(struct iterations *iterations, const struct trace *trace);
void find_kernel_loop(struct iterations *iterations, const struct trace *trace);

/* A turn that is one range. */
struct turn turn_of_range(const struct profile *profile, uint32_t node);
