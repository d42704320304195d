/* One GPU's time, divided into the steady steps and what lies around them. */
#pragma once

#include "analysis/steady.h"
#include "analysis/stretch.h"
#include "diagnose/findings.h"

struct period {
    struct span span;
    enum phase phase;
    uint32_t step; /* for a steady one or a stall; else NONE */
};

/* The periods follow one another without a hole. */
struct phases {
    VEC(struct period) periods;
    size_t hint;
};

/* Without steady steps, the whole stretch is one period of PHASE_RUN. */
void phases_divide(struct phases *phases, struct gpu_scope on, struct span stretch,
                   const struct iterations *iterations, const vec_u32 *steady);

/* The period that holds a span's middle, or else the nearest. O(1) for spans in order of time. */
const struct period *phases_at(struct phases *phases, struct span span);

/* The steady steps in scope, without a first one that the GPUs have only a part of. */
vec_u32 phases_steady_steps(const struct diagnosis_input *input);
