/* What the contrast of two steps and the diff of two runs share: two timelines above a table. */
#pragma once

#include "view/pair.h"
#include "viewer.h"

/* What differs between the two panes. */
struct pair_subject {
    /* The user has moved to a row of the table, or has chosen it. */
    void (*show_row)(struct viewer *viewer, bool is_chosen);
    /* Starts the task that aligns those steps. */
    void (*set_steps)(struct viewer *viewer, const uint32_t steps[SIDES]);
};

/* The state of such a pane begins with this. */
struct pair_pane {
    const struct pair_subject *subject;
    struct view_pair pair;
    struct buffer sentence; /* above the table; it may be empty */
    struct table_view table;
    int focus; /* a side, or PAIR_TABLE */

    /* As last drawn. */
    int pair_height;
    int table_y;
    int table_height;
};

/* Opens the pane anew. The caller gives its pair an alignment, and fills its table. */
void pair_pane_open(struct viewer *viewer, const struct pane *pane,
                    const struct pair_subject *subject,
                    const struct selection *const selections[SIDES]);
void pair_pane_free(struct pair_pane *shown);

/* The side that has the keys; from the table, the one that its row is shown on. */
enum side_name pair_pane_side(const struct pair_pane *shown);

/* The steps, the views and the table's row. Restoring leaves the steps to the caller. */
json_t *pair_pane_store(const struct viewer *viewer);
void pair_pane_restore(struct viewer *viewer, const json_t *stored);

/* NONE where that side's step is not one of `iterations`. */
uint32_t pair_pane_stored_step(const json_t *stored, enum side_name side,
                               const struct iterations *iterations);

/* False for an action that is neither the timelines' nor the table's. */
bool pair_pane_act(struct viewer *viewer, enum action action);

void pair_pane_draw(struct viewer *viewer, const struct canvas *canvas, bool focused);
void pair_pane_point(struct viewer *viewer, struct pointer pointer);
const struct view *pair_pane_view(const struct viewer *viewer);
void pair_pane_init_caption(const struct viewer *viewer, struct caption *caption);

#define PAIR_PANE                                                                                \
    .place = PLACE_BODY, .shortens_foot = true, .context = CONTEXT_LIST, .draw = pair_pane_draw, \
    .point = pair_pane_point, .view = pair_pane_view, .init_caption = pair_pane_init_caption
