/*
 * Which stretch of a GPU's time a question is about. It never reaches past the GPU's first and last
 * work, since the profile cannot tell whether anything was due then.
 */
#pragma once

#include "analysis/selection.h"

/* One GPU in a scope. */
struct gpu_scope {
    const struct subset *subset;
    uint32_t gpu;
};

typedef VEC(struct gpu_scope) vec_gpus;

/* By rank and number. The caller frees it. */
vec_gpus selection_gpus(const struct selection *selection);

/*
 * Where each of a run of iterations begins on a GPU, and then where the last ends. An iteration
 * begins when the host begins it, but no sooner than the GPU is done with earlier work. So the
 * stretches between the bounds leave nothing out, however far the host runs ahead.
 */
vec_i64 stretch_bounds(const struct iterations *iterations, struct run run,
                       const struct profile *profile, uint32_t gpu);

/* What the scope's window and iterations leave of the GPU's time. It may not exist. */
struct span stretch_in_time(struct gpu_scope on, const struct scope *scope);

/* The same, but only from the first to the last kept work where names or durations pick that. */
struct span stretch_in_scope(struct gpu_scope on, const struct scope *scope);
