/* Which collective a communication kernel carries, by the ranges around it: its name misleads. */
#pragma once

#include "trace/range_tree.h"

enum collective_source { NAMED_BY_PYTORCH, NAMED_BY_NCCL, NAMED_BY_KERNEL };

struct collective {
    enum collective_type operation;
    enum collective_source source;
    const char *context;        /* "compiled" or "eager"; NULL without PyTorch's ranges */
    int64_t bytes;              /* negative where unknown */
    struct message_route route; /* what all the calls of its launch have in common */
};

struct collective collective_of(struct event kernel);

/* The kernels of grouped calls share their answer, which takes a walk over all those calls. */
struct collective_memo {
    struct event range; /* the innermost around the last kernel, if that alone gave `collective` */
    struct collective collective;
};

/* collective_of(), for many kernels in turn. The memo starts zeroed. */
struct collective collective_of_next(struct collective_memo *memo, struct event kernel);
