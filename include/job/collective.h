/* Which collective a communication kernel carries, by the ranges around it: its name misleads. */
#pragma once

#include "trace/range_tree.h"

enum collective_source { NAMED_BY_PYTORCH, NAMED_BY_NCCL, NAMED_BY_KERNEL };

struct collective {
    struct short_text name; /* "AllReduce", "AllToAll"; "unknown" */
    enum collective_source source;
    const char *context; /* "compiled" or "eager"; NULL without PyTorch's ranges */
    int64_t bytes;       /* negative where unknown */
};

struct collective collective_of(struct event kernel);
