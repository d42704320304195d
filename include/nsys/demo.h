/* A simulated data-parallel training run on two GPUs, written as an ordinary export. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"

enum {
    DEMO_STEPS = 40,
    DEMO_STALLED_STEP = 12, /* the first GPU's data loader is late for this one */
};

/* Whether the file is such an export. */
bool nsys_is_demo(const char *path);

struct demo {
    int64_t steps;
    bool is_tuned; /* its batches are fetched ahead, so that no step waits for one */
};

/* The same settings always give the same events. */
bool demo_write(const char *path, struct demo demo, struct progress *progress, struct error *error);
