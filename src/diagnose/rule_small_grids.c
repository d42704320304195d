/* Kernels with too few blocks to reach all multiprocessors, and nothing beside them. */
#include "kernel_uses.h"
#include "rules.h"

void rule_small_grids(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    const struct profile *profile = finding->profile;
    finding->report = "kernels --by config";
    buffer_add(&finding->title, "runs kernels that are too small to fill it");
    buffer_format(&finding->evidence,
                  "They have blocks for at most half of its %u multiprocessors, and nothing runs "
                  "beside them.",
                  profile->devices.at[profile->gpus.at[finding->gpu].device].multiprocessors);
    finding_add_kernels(&finding->evidence, budget, &cost);
    buffer_format(&finding->evidence, " That has %s.",
                  number_of((int64_t)kernel_blocks(event_class_of(cost.event)), "block").text);
    buffer_add(&finding->advice, !budget->diagnosis->habits.is_model
                                     ? "Divide the work among more blocks, or run independent "
                                       "launches side by side on several streams."
                                     : "Give each launch more work with a larger batch, or run "
                                       "independent launches side by side on several streams.");
}
