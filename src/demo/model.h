/* The kernels of the simulated model, by the operations that launch them. */
#pragma once

#include <stdint.h>

struct kernel {
    const char *base;
    const char *full; /* NULL where it is the same */
    int64_t us;
    int64_t grid[2];
    int64_t block;
    int64_t registers;
    int64_t shared;
};

struct operation {
    const char *name;
    struct kernel kernels[3];
};

struct block {
    const char *name;
    struct operation operations[5];
};

enum { MODEL_LAYERS = 6, LAYER_BLOCKS = 2 };

extern const struct block model_forward[LAYER_BLOCKS]; /* of one layer */
extern const struct block model_backward;              /* the same */
extern const struct block model_head;
extern const struct block model_optimizer;
extern const struct kernel model_all_reduce;
