/* Finds the steps among one thread's ranges, from the outermost inwards. */
#pragma once

#include "range_level.h"

struct range_steps {
    vec_thread_steps thread_steps;
    double weight;
    int64_t kernels;
    /* The fields below describe the heaviest family that is no warm-up. */
    double most_weight;
    enum range_role role;
    uint32_t text;
    bool is_numbered;
    bool is_cycle;
    const char *name; /* of its first range */
};

/* `weight` is the whole thread's. Ranges of whole models can be steps only with `takes_models`. */
struct range_steps range_steps_find(struct range_reader *reader, uint32_t heading, double weight,
                                    bool takes_models);

static inline bool role_names_step(enum range_role role)
{
    return role == RANGE_STEP || role == RANGE_SUBSTEP;
}
