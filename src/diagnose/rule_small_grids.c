/* Kernels with too few blocks to reach all multiprocessors, and nothing beside them. */
#include "kernel_uses.h"
#include "rules.h"

void rule_small_grids(struct diagnosis *diagnosis, struct time_budget *budget)
{
    struct cost cost = budget_take(budget, ACCOUNT_SMALL_GRID);
    struct finding *finding = finding_add_compute(diagnosis, budget, "small-grids", "", &cost);
    if (!finding)
        return;
    const struct profile *profile = finding->profile;
    const struct event_class *kernel = event_class_of(cost.event);
    finding->report = "kernels --by config";
    buffer_add(&finding->title, "runs kernels that are too small to fill it");
    buffer_format(&finding->evidence,
                  "They have blocks for at most half of its %u multiprocessors, and nothing runs "
                  "beside them.",
                  profile->devices.at[profile->gpus.at[finding->gpu].device].multiprocessors);
    finding_add_kernels(&finding->evidence, budget, &cost);
    buffer_format(&finding->evidence, " That has %s.",
                  number_of((int64_t)kernel_blocks(kernel), "block").text);
    buffer_add(&finding->advice, !diagnosis->habits.is_model
                                     ? "Divide the work among more blocks, or run independent "
                                       "launches side by side on several streams."
                                     : "Give each launch more work with a larger batch, or run "
                                       "independent launches side by side on several streams.");
}
