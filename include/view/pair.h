/*
 * Two timelines on one time scale, each with a step or a run. The side that did not move slides so
 * that both cursors are in one column, at the same place in the work. BEFORE is the upper side.
 */
#pragma once

#include "diagnose/comparison.h"
#include "graph/step_alignment.h"
#include "view/view_state.h"

struct view_pair {
    struct view views[SIDES];
    struct step_alignment alignment;
    enum side_name leader; /* the side whose cursor the other last followed */
    int64_t fitted_ns;     /* the length of the window that last showed both steps whole */
};

/* The views take their width and settings from `model`. Call pair_take() before anything else. */
void pair_init(struct view_pair *pair, const struct selection *const selections[SIDES],
               const struct view *model);
void pair_free(struct view_pair *pair);

/* Takes the alignment over, leaves it zeroed, and shows both of its steps whole. */
void pair_take(struct view_pair *pair, struct step_alignment *alignment);

static inline struct run_step pair_step(const struct view_pair *pair, enum side_name side)
{
    return pair->alignment.sides[side].step;
}

/* The index of the step after or before a side's own; or NONE. */
uint32_t pair_step_beside(const struct view_pair *pair, enum side_name side, bool forward);

/* Call after `leader` has changed. `before` is its cursor from before that. */
void pair_follow(struct view_pair *pair, enum side_name leader, const struct cursor *before);

/*
 * Selects an event and its partner, with the cursor at `time_ns`. Without an event, the cursor goes
 * to the GPU. A window that the user has zoomed keeps its length.
 */
void pair_show(struct view_pair *pair, enum side_name side, struct event event, int64_t time_ns);

/* The same for the place where the slower side loses most time. */
void pair_show_loss(struct view_pair *pair);

/* Restores both sides from what view_store() made of them. */
void pair_restore(struct view_pair *pair, enum side_name leader, const json_t *const states[SIDES]);

/* What is under a side's cursor, and how it compares with its partner. */
void pair_init_caption(struct caption *caption, const struct view_pair *pair, enum side_name side);

/* Which part of the screen has the keys. */
enum { PAIR_TABLE = SIDES, PAIR_PARTS };

/*
 * From the top: a title, the ruler, the upper lanes, how far the slower side has fallen behind, a
 * title, and the lower lanes. While the table has the keys, a side with little room shows only its
 * GPU and the thread that feeds it.
 */
void pair_draw(struct view_pair *pair, const struct canvas *canvas, int focus, bool focused);

/* Moves a cursor to a cell of a pair that is `height` rows high. Returns that cursor's side. */
enum side_name pair_point(struct view_pair *pair, int height, int focus, int x, int y);
