/*
 * Which event of one step is which of another, in the same run or in two. Each GPU's compute,
 * communication and copies are three sequences in the order of their launches, so it does not
 * matter which stream ran them. The ranges and the other calls of each of the step's threads are
 * two more. Sequences are matched by name. Work that is left between two matches is then matched by
 * its family, or one by one if both steps have equally much of it, which finds renamed kernels.
 *
 * It takes time in proportion to the two steps' events, of which it aligns about two million each.
 */
#pragma once

#include "base/sort.h"
#include "graph/step_contrast.h"

struct aligned_event {
    uint32_t file_index;
    uint32_t id;
    uint32_t sequence;
    uint32_t name;    /* in the alignment's `names` */
    uint32_t partner; /* in the other step's `events`, or NONE */
};

struct aligned_step {
    struct run_step step;
    struct gpu_scope on;              /* without a subset where there is no GPU work */
    struct span span;                 /* its time on that GPU, or else on the host */
    VEC(struct aligned_event) events; /* by sequence, and then in order */
    vec_keyed by_id;
    vec_i64 anchors_ns; /* rising; both steps have got equally far at their anchors of one index */
};

struct step_alignment {
    struct aligned_step sides[2];
    uint32_t position; /* of the GPU in each selection, or NONE */
    struct interner names;
    bool is_partial; /* a step has too many events, so one without a partner may yet have one */

    size_t slower;       /* the side whose span is longer */
    int64_t most_lag_ns; /* the furthest that it is ever behind */
    struct span loss;    /* where it loses most between two anchors, on its own clock */
    int64_t loss_ns;
};

/* The anchors come from the GPU at `position`, which may be NONE. The selections are borrowed. */
void step_alignment_make(struct step_alignment *alignment, const struct run_step steps[2],
                         uint32_t position);
void step_alignment_free(struct step_alignment *alignment);

/* Whether the event is one of those of that side that were aligned. */
bool step_alignment_has(const struct step_alignment *alignment, size_t side, struct event event);

/* No event where it has none. A launch call's partner is the call that launched its work's. */
struct event step_alignment_partner(const struct step_alignment *alignment, size_t side,
                                    struct event event);

/* When the other step has got as far as that side has at `time_ns`. */
int64_t step_alignment_time(const struct step_alignment *alignment, size_t side, int64_t time_ns);

/* How far the slower step is behind at one of its moments; negative where it is ahead. */
int64_t step_alignment_lag_ns(const struct step_alignment *alignment, int64_t time_ns);

/* Of a side's events that are named as `example` is, the one most unlike its partner; or none. */
struct event step_alignment_most_changed(const struct step_alignment *alignment, size_t side,
                                         struct event example);
