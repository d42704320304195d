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

/* The same `steps` always give the same events. */
bool demo_write(const char *path, int64_t steps, struct progress *progress, struct error *error);
