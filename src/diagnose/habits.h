/* What a program is made with and already does, so that advice fits it. */
#pragma once

#include "analysis/selection.h"

struct habits {
    enum meaning_flag framework; /* such as MEANS_PYTORCH; or 0 */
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
