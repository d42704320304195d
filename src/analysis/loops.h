/* The ways of finding a loop. Each adds its turns, in any order, and sets method and basis. */
#pragma once

#include "analysis/iterations.h"

void find_range_loop(struct iterations *iterations, const struct trace *trace);
void find_kernel_loop(struct iterations *iterations, const struct trace *trace);

/*
 * The node that follows a range among its siblings. A step that never closed holds the later steps,
 * so for that it is its first child of the same name.
 */
uint32_t loop_next_sibling(const struct profile *profile, uint32_t node);

/* A turn that is one range. */
struct turn turn_of_range(const struct profile *profile, uint32_t node);
