/* Two runs' timelines that show the same stretch of an iteration, whichever of them is moved. */
#pragma once

#include "diagnose/comparison.h"
#include "view/view.h"

enum { PAIR_HEAD_ROWS = 2 };

struct view_pair {
    struct view views[SIDES];
    const struct iterations *iterations[SIDES];
    uint32_t aligned[SIDES]; /* the iterations whose starts are in one column; or NONE */
    int64_t origin_ns[SIDES];
};

/* Aligned on the first work, with all of both in view. */
void pair_init(struct view_pair *pair, const struct selection *const selections[SIDES],
               const struct iterations *const iterations[SIDES]);
void pair_free(struct view_pair *pair);

/* Aligns an iteration of each, and shows the longer of them whole. */
void pair_align(struct view_pair *pair, const uint32_t iterations[SIDES]);

/* To the iterations after or before those aligned. False where either run has no more. */
bool pair_step(struct view_pair *pair, bool forward);

/* Brings the other view to where `leader` is. */
void pair_follow(struct view_pair *pair, enum side_name leader);

/* Selects the first event in each aligned iteration that is named as that side's example is. */
void pair_select_like(struct view_pair *pair, const struct event examples[SIDES]);

/* One side's title, ruler and lanes. */
void pair_draw(struct view_pair *pair, enum side_name side, const struct canvas *canvas,
               bool focused);
