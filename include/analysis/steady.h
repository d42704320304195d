/* The steps that stand for a run, in findings and predictions. */
#pragma once

#include "analysis/scope.h"

/* The steady steps in scope, to be freed; none if the steps are a marginal part of the run. */
vec_u32 steady_steps(const struct iterations *iterations, const struct scope *scope);

/* Whether that many stalls among them are so few that they are one-off work. */
static inline bool stalls_are_rare(size_t stalls, const vec_u32 *steady)
{
    return stalls <= 2 && 5 * stalls <= steady->count;
}

/* The same for their outliers. */
bool steady_outliers_are_rare(const struct iterations *iterations, const vec_u32 *steady);

/* Leaves out the outliers, if they are rare. */
void steady_drop_stalls(const struct iterations *iterations, vec_u32 *steady);
