/*
 * What the name of an event says of it. The builder works this out once for each event class, so
 * no analysis searches a name for words. It is evidence only: structure and time come first.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "trace/kinds.h"

enum range_role {
    RANGE_PLAIN,    /* the name says nothing */
    RANGE_STEP,     /* "step 12", "Batch 3", "decode" */
    RANGE_SUBSTEP,  /* "microbatch", "request": a step, unless steps lie around it or in it */
    RANGE_STAGE,    /* "forward", "optimizer.step", "next batch" */
    RANGE_ROUND,    /* "epoch 2", "trial": it usually holds a loop */
    RANGE_LAYER,    /* "layers.3", "attention": a part of a model */
    RANGE_OPERATOR, /* a framework's: "aten::mm", "Torch-Compiled Region" */
    RANGE_LIBRARY,
    RANGE_MODEL, /* a library's call that runs a whole model */
    RANGE_PROFILER,
};

/* The table in src/trace/meaning.c has the words behind each flag. */
enum meaning_flag {
    /* The framework that made a kernel or a range. */
    MEANS_CUPY = 1 << 0,
    MEANS_JAX = 1 << 1,
    MEANS_TENSORFLOW = 1 << 2,
    MEANS_PYTORCH = 1 << 3,
    MEANS_TENSORRT = 1 << 4,

    MEANS_TRAINING = 1 << 5, /* any event that only a training run has */

    /* Ranges. */
    MEANS_LAYER = 1 << 6, /* "FSDP::pre_forward (blocks.3)", whatever its role */
    MEANS_WARM_UP = 1 << 7,
    MEANS_LOADER = 1 << 8, /* "DataLoader", but not "input_layernorm" */
    MEANS_BACKWARD = 1 << 9,
    MEANS_OPTIMIZER = 1 << 10,
    MEANS_AUTOGRAD = 1 << 11, /* a node of PyTorch's backward pass */
    MEANS_ATEN = 1 << 12,
    MEANS_COMPILED = 1 << 13, /* a region of torch.compile */
    MEANS_MPI = 1 << 14,
    MEANS_PYTORCH_COLLECTIVE = 1 << 15, /* "nccl:all_reduce" */
    MEANS_GROUP_START = 1 << 16,        /* of NCCL's grouped calls */
    MEANS_GROUP_END = 1 << 17,

    MEANS_NCCL = 1 << 18, /* one of NCCL's kernels, or the range of one of its collective calls */

    /* Kernels. */
    MEANS_FEW_BITS = 1 << 19, /* a type of 8 bits or fewer */
    MEANS_FLASH_ATTENTION_2 = 1 << 20,
    MEANS_PYTORCH_FLASH = 1 << 21, /* PyTorch's own copy of FlashAttention */

    /* Calls. */
    MEANS_GRAPH_LAUNCH = 1 << 22,
    MEANS_PREFETCH = 1 << 23, /* of managed memory */
    MEANS_FILE_IO = 1 << 24,
    MEANS_EVENT_RECORD = 1 << 25,
    MEANS_EVENT_SYNC = 1 << 26,  /* the host waits for a CUDA event */
    MEANS_STREAM_SYNC = 1 << 27, /* the host waits for a stream */
    MEANS_FREE = 1 << 28,        /* of memory, which first waits for the GPU */
    MEANS_POLL = 1 << 29,        /* asks whether an event or a stream is done */

    MEANS_FORWARD = 1 << 30, /* a range */
};

/* Names are searched in this order, as "Reduce" is part of two others, and "Send" of one. */
/* clang-format off */
#define COLLECTIVES(X) \
    X(NONE, "unknown") \
    X(ALL_GATHER, "AllGather") \
    X(REDUCE_SCATTER, "ReduceScatter") \
    X(ALL_REDUCE, "AllReduce") \
    X(ALL_TO_ALL, "AllToAll") \
    X(BROADCAST, "Broadcast") \
    X(SEND_RECV, "SendRecv") \
    X(REDUCE, "Reduce") \
    X(GATHER, "Gather") \
    X(SCATTER, "Scatter") \
    X(SEND, "Send") \
    X(RECV, "Recv") \
    X(BARRIER, "Barrier") /* the first that NCCL does not have */ \
    X(DISPATCH, "Dispatch") \
    X(COMBINE, "Combine") \
    X(GROUP, "Group") /* several different ones in one launch */
/* clang-format on */

#define COLLECTIVE_ENUM(name, text) COLLECTIVE_##name,
enum collective_type { COLLECTIVES(COLLECTIVE_ENUM) NCCL_COLLECTIVES = COLLECTIVE_BARRIER };

/* "AllReduce"; "unknown" for none. */
const char *collective_type_name(enum collective_type operation);

/* By a name as PyTorch writes it: "nccl:all_to_all", "_reduce_scatter_base". */
enum collective_type collective_named(const char *name);

/* What a call is there for, as far as that can hold up a GPU. */
enum purpose {
    PURPOSE_OTHER,
    PURPOSE_SYNC,
    PURPOSE_COPY, /* also a memset, and also an asynchronous one */
    PURPOSE_ALLOCATION,
    PURPOSE_LOADING, /* of a module, or compiling one */
    PURPOSE_STREAM_WAIT,
    PURPOSE_PROFILER,
    PURPOSE_LAUNCH, /* of a kernel or a graph */
    PURPOSE_BEGIN_CAPTURE,
    PURPOSE_END_CAPTURE,
    PURPOSES,
};

struct meaning {
    uint32_t flags;      /* enum meaning_flag */
    uint8_t range_role;  /* enum range_role */
    uint8_t operation;   /* enum collective_type: the collective that a kernel or a range names */
    uint16_t generation; /* the major compute capability that a library's kernel needs; or 0 */
};

struct profile;
struct event_class;

/* The class has its kind, flags, names and domain. */
struct meaning meaning_of(const struct profile *profile, const struct event_class *event_class);

/* MEANS_WARM_UP for the name of a kind of step, which need not be an event's name. */
bool name_is_warm_up(const char *name);

enum activity name_call_activity(const char *name);
enum purpose name_call_purpose(const char *name);
enum purpose name_overhead_purpose(const char *name);
