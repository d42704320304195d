/*
 * Why one step takes longer or shorter than another. A step's time on one GPU is divided among the
 * work that ran and what the host did while nothing ran, so the differences add up to the whole
 * one.
 */
#pragma once

#include "analysis/stretch.h"

enum part_kind { PART_KERNEL, PART_COPY, PART_RANGE, PART_WAIT };

/* "kernel", "copy", "range" or "wait". */
const char *part_kind_key(enum part_kind kind);

/* The longest piece of a part in one step. Its `ns` is 0 where the step has none. */
struct part_instance {
    struct event event; /* or no event */
    int64_t start_ns;   /* of the work, or of the gap that it counts in */
    int64_t ns;
};

struct step_part {
    enum part_kind kind;
    const char *name;     /* borrowed from the profile, or static */
    int64_t ns[2];        /* in the step, and in the one that it is set against */
    struct event example; /* the longest in the step, or else in the other; or no event */
    struct part_instance longest[2];
};

struct step_contrast {
    const struct iterations *iterations;
    uint32_t steps[2];
    struct gpu_scope on; /* the GPU that tells most; without a subset where the host's ranges do */
    int64_t ns[2];
    int64_t unrecorded_ns[2];    /* of those: before anything is known of the GPU */
    MAP(struct step_part) parts; /* those that explain most of the difference first */
};

/*
 * The step that `index` is usually set against: the typical one of its kind, or the next best; or
 * NONE.
 */
uint32_t step_contrast_partner(const struct iterations *iterations, uint32_t index);

/* A step of a run; or where `index` is NONE, all of the run. */
struct run_step {
    const struct selection *selection;
    const struct iterations *iterations;
    uint32_t index;
};

/* Its time on a GPU, which is given by its position in the selection's `gpus`. */
struct span run_step_stretch(struct run_step step, uint32_t position);

/* The position of the GPU that tells most about the difference; NONE without any GPU work. */
uint32_t step_contrast_gpu(const struct run_step steps[2]);

void step_contrast_make(struct step_contrast *contrast, const struct selection *selection,
                        const struct iterations *iterations, uint32_t index, uint32_t against);
void step_contrast_free(struct step_contrast *contrast);

/* "step 12 takes 176 ms, 66 ms more than step 7. GPU 0 is idle for 65 ms more while ...". */
void step_contrast_describe(struct buffer *out, const struct step_contrast *contrast,
                            const struct trace *trace);
