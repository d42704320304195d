/* A simulated training run on two GPUs or on the ranks of a job, written as an ordinary export. */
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

    /*
     * How many ranks of a job share each layer, and over how many stages the layers are spread.
     * Their product divides `ranks`. Where either is above 1, the straggler's GPU is slow instead.
     */
    int64_t tensor;
    int64_t pipeline;
};

static inline bool demo_splits_model(const struct demo *demo)
{
    return demo->tensor > 1 || demo->pipeline > 1;
}

/* The file of one rank of a job, to be freed. */
char *demo_rank_path(const char *folder, int64_t rank);

/* The same settings always give the same events. For a job, `path` is a folder that exists. */
bool demo_write(const char *path, struct demo demo, struct progress *progress, struct error *error);

/* An Nsight Compute report of four of the demo run's kernels. */
bool demo_write_ncu(const char *path, struct error *error);
