/*
 * What the first screen says of a run: what bounds a steady step, and the costliest finding. Of a
 * large run it diagnoses a few steps only.
 */
#pragma once

#include "analysis/selection.h"
#include "trace/format.h"

/* Each text is a sentence, or empty. */
struct headline {
    struct buffer bound;   /* "Compute-bound: gemm 52% and attention 21% of a step." */
    struct buffer stall;   /* why the slowest step is an outlier */
    struct buffer finding; /* the first that `diagnose` gives */
    bool is_of_all;        /* the findings are of the whole run, and so are those of `diagnose` */
    vec_spans findings;    /* the worst case of each */
};

/* The step that matters: the slowest if that is an outlier, or else a typical one; or NONE. */
uint32_t headline_step(const struct iterations *iterations);

/* Whether the GPUs run any kernel, or else are at work for a tenth of the capture. */
bool headline_has_work(const struct selection *selection);

/* `selection` keeps everything. */
void headline_make(struct headline *headline, const struct selection *selection,
                   const struct iterations *iterations, const struct load_options *load);
void headline_free(struct headline *headline);
