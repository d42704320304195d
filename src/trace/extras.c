#include "trace/extras.h"

const struct extra_words extra_words[EXTRAS] = {
    [EXTRA_SAMPLES] = {"samples", "CPU samples"},
    [EXTRA_PYTHON] = {"python", "Python samples"},
    [EXTRA_GIL] = {"gil", "GIL ranges"},
    [EXTRA_BACKTRACES] = {"backtraces", "CUDA backtraces"},
    [EXTRA_MEMORY] = {"memory", "memory records"},
    [EXTRA_METRICS] = {"metrics", "GPU metrics"},
};
