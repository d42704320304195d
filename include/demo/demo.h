/* A simulated data-parallel training run on two GPUs, written as an ordinary export. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"

enum {
    DEMO_STEPS = 40,
    DEMO_MOST_RANKS = 256,
    DEMO_STALLED_STEP = 12, /* the first GPU's data loader is late for this one */
};

struct demo {
    int64_t steps;
    bool is_tuned;     /* its batches are fetched ahead, so that no step waits for one */
    int64_t ranks;     /* of a job, each with its own file and clock; 0 for one file of two */
    int64_t straggler; /* the rank of such a job whose data loader is slow; or -1 */
};

/* The file of one rank of a job, to be freed. */
char *demo_rank_path(const char *folder, int64_t rank);

/* The same settings always give the same events. For a job, `path` is a folder that exists. */
bool demo_write(const char *path, struct demo demo, struct progress *progress, struct error *error);

/* An Nsight Compute report of four of the demo run's kernels. */
bool demo_write_ncu(const char *path, struct error *error);
