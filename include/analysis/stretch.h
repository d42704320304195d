/*
 * Which stretch of a GPU's time a question is about. It never reaches past the GPU's first and last
 * work, since the profile cannot tell whether anything was due then; except in a cut, which can.
 */
#pragma once

#include "analysis/selection.h"

/*
 * A step's time on a GPU. It begins when the host begins the step, but no sooner than the GPU is
 * done with earlier work, and it ends where the next step's begins. So the stretches of a loop
 * leave nothing out, however far the host runs ahead. The last of a loop ends with its own work.
 */
struct span stretch_of_step(const struct iterations *iterations, uint32_t index,
                            const struct profile *profile, uint32_t gpu);

/* The same for each of a run of steps. They follow one another. The caller frees them. */
vec_spans stretches_of_steps(const struct iterations *iterations, struct index_range run,
                             const struct profile *profile, uint32_t gpu);

/* What the scope's window and iterations leave of the GPU's time. It may not exist. */
struct span stretch_in_time(struct gpu_scope on, const struct scope *scope);

/* The same, but only from the first to the last kept work where names or durations pick that. */
struct span stretch_in_scope(struct gpu_scope on, const struct scope *scope);

/*
 * Calls `take` with each kept compute operation that runs in the stretches, and for how long it
 * does. They are in order, and do not overlap. O(log stretches) for an operation, however many of
 * them it spans.
 */
void stretches_each_compute(struct gpu_scope on, const vec_spans *stretches,
                            void (*take)(void *context, struct event work, int64_t ns),
                            void *context);
