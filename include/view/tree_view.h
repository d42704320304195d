/*
 * The tree's rows. None is stored: each is found from its neighbour when it is drawn, so a node
 * with a million children opens at once. The path to the current row is open for as long as it is
 * current.
 */
#pragma once

#include "analysis/tree.h"
#include "view/screen.h"

struct tree_place {
    uint32_t file_index;
    uint32_t node; /* NONE for no row */
};

#define NO_PLACE ((struct tree_place){0, NONE})

struct tree_view {
    const struct selection *selection;
    enum tree_order order;
    VEC(struct tree) trees; /* by file */
    MAP(bool) is_open;      /* of the rows that the user has opened or closed */
    struct tree_place current;
    struct tree_place top;
};

static inline const struct tree *tree_at(const struct tree_view *tree, struct tree_place place)
{
    return &tree->trees.at[place.file_index];
}

/* Makes or remakes the rows for a selection. Folds are kept, and `current` is the first row. */
void tree_view_build(struct tree_view *tree, const struct selection *selection,
                     enum tree_order order);

void tree_view_free(struct tree_view *tree);

/* Opens the first thread, and on down for as long as there is little to see. */
void tree_view_open_start(struct tree_view *tree);

/* Makes the event's row current; or for one without a row, the nearest that it lies in. */
void tree_view_reveal(struct tree_view *tree, struct event event);

/* The current row's event, or no event for a heading. */
struct event tree_view_event(const struct tree_view *tree);

void tree_view_step(struct tree_view *tree, int rows);
void tree_view_go_to_end(struct tree_view *tree, bool last);

/* To the row that was last drawn `row` rows from the top. */
void tree_view_go_to_row(struct tree_view *tree, int row);

/* Closes the row, or goes to its parent; opens it, or goes to its first child. */
void tree_view_fold(struct tree_view *tree);
void tree_view_unfold(struct tree_view *tree);
void tree_view_toggle(struct tree_view *tree);

void tree_view_set_open(struct tree_view *tree, struct tree_place place, bool open);
bool tree_view_was_opened(const struct tree_view *tree, struct tree_place place);
bool tree_view_is_open(const struct tree_view *tree, struct tree_place place);
bool tree_view_has_children(const struct tree_view *tree, struct tree_place place);
struct tree_place tree_view_next(const struct tree_view *tree, struct tree_place place);

/* Sets `top` so that the current row is among `height` rows, and moves it as little as it can. */
void tree_view_scroll(struct tree_view *tree, int height);

/* A title and the rows. */
void tree_view_draw(struct tree_view *tree, const struct canvas *canvas, bool full_names,
                    bool focused);
