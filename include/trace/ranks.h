/*
 * Which rank a GPU, a process or an event belongs to. A rank is a GPU that ran communication
 * kernels, or where none in its file did, one with a tenth of the busiest GPU's work. A process
 * belongs to the rank that it gave most work. All else in a file goes with the file's first rank.
 */
#pragma once

#include "trace/event.h"

/* What one process ran on one GPU, in the whole file. A pair may come several times. */
struct gpu_use {
    uint32_t pid; /* NONE where the work names no process */
    uint32_t gpu_number;
    int64_t busy_ns;
    bool communicates;
};

typedef VEC(struct gpu_use) vec_gpu_uses;

/* Building a profile does this from its own work. The loader of a part does it again. */
void profile_choose_ranks(struct profile *profile, vec_gpu_uses *uses);

/* The indexes of the GPUs that are ranks, in order. */
vec_u32 profile_rank_gpus(const struct profile *profile);

/* A file without GPU work is one rank. */
static inline uint32_t profile_rank_count(const struct profile *profile)
{
    return MAX(profile->facts.rank_gpus, 1);
}

static inline uint32_t profile_gpu_rank(const struct profile *profile, uint32_t gpu)
{
    uint32_t order = gpu == NONE ? NONE : profile->gpus.at[gpu].rank_order;
    return profile->first_rank + (order == NONE ? 0 : order);
}

static inline uint32_t profile_process_rank(const struct profile *profile, uint32_t process)
{
    return profile_gpu_rank(profile, profile->processes.at[process].rank_gpu);
}

uint32_t event_rank(struct event event);
