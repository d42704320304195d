/*
 * What the name of an NVTX range says of it. This is evidence only: structure and time come first.
 */
#pragma once

#include "trace/profile.h"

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

enum range_role range_role_of(const struct profile *profile, const struct event_class *event_class);

/* Whether it is called a layer or a block, as "FSDP::pre_forward (blocks.3)" is. */
bool range_name_is_layer(const char *name);

bool range_name_is_warm_up(const char *name);

/* The name with "#" for every number. Ranges that agree in this are one family. */
void range_name_add_family(struct buffer *out, const char *name);

/* Whether it names the loading of a batch, as "DataLoader" does and "input_layernorm" does not. */
bool range_name_is_loader(const char *name);
