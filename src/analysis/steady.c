#include "analysis/steady.h"

/* Whether the steps have under a tenth of both the GPUs' work and the time. */
static bool are_marginal(const struct iterations *iterations)
{
    const struct profile *profile = iteration_event(iterations, 0).profile;
    struct span worked = SPAN_NONE;
    double all_ns = 0;
    vec_each (gpu, &profile->gpus)
        worked = span_union(worked, gpu->span);
    for (enum step_share share = 0; share < SHARES; share++)
        all_ns += share == SHARE_NO_LAUNCH ? 0 : (double)iterations->shares_ns[share];
    struct span loop =
        iterations_extent(iterations, (struct index_range){0, (uint32_t)iterations->all.count});
    return (double)iterations->shares_ns[SHARE_STEPS] < all_ns / 10 &&
           span_length(loop) < span_length(worked) / 10;
}

vec_u32 steady_steps(const struct iterations *iterations, const struct scope *scope)
{
    vec_u32 steps = {0};
    bool is_narrowed = scope->picked.count || scope->trimmed;
    if (!iterations->all.count || (!is_narrowed && are_marginal(iterations)))
        return steps;
    for (uint32_t i = 0; i < iterations->all.count; i++)
        if (iteration_counts(iterations, i, scope))
            vec_push(&steps, i);
    /* A loop's last step lacks the pause before a next one, so it counts only if it is alone. */
    uint32_t last = (uint32_t)iterations->all.count - 1;
    if (!steps.count && !is_narrowed && iterations->all.at[last].status == ITERATION_STEADY)
        vec_push(&steps, last);
    return steps;
}

bool steady_outliers_are_rare(const struct iterations *iterations, const vec_u32 *steady)
{
    size_t stalls = 0;
    vec_each (step, steady)
        stalls += iterations->all.at[*step].outlier;
    return stalls_are_rare(stalls, steady);
}

void steady_drop_stalls(const struct iterations *iterations, vec_u32 *steady)
{
    size_t kept = 0;
    if (!steady_outliers_are_rare(iterations, steady))
        return;
    vec_each (step, steady)
        if (!iterations->all.at[*step].outlier)
            steady->at[kept++] = *step;
    steady->count = kept;
}
