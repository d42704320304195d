/* What a program is made with and already does, so that advice fits it. */
#pragma once

#include "analysis/selection.h"

enum framework {
    FRAMEWORK_NONE,
    FRAMEWORK_CUPY,
    FRAMEWORK_JAX,
    FRAMEWORK_TENSORFLOW,
    FRAMEWORK_PYTORCH,
    FRAMEWORK_TENSORRT,
    FRAMEWORKS,
};

struct habits {
    enum framework framework;
    bool lacks_tensor_cores;
    unsigned generation; /* the major compute capability; or 0 */
    bool is_model;       /* a neural network */
    bool trains;
    bool has_8_bits; /* or fewer, in a product */
    bool compiles;
    bool uses_graphs;
    bool fuses_attention;
    bool fuses_optimizer;
    bool prefetches; /* managed memory */
};

struct habits habits_of(const struct selection *selection);
