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

/* Which rows a tree has. */
struct tree_form {
    enum tree_order order;
    bool by_step;     /* it is merged, and shows the step that the cursor is in */
    struct span step; /* that step, by its time on the host; SPAN_NONE for the whole run */
};

static inline bool tree_form_equals(struct tree_form a, struct tree_form b)
{
    return a.order == b.order && a.by_step == b.by_step && a.step.start_ns == b.step.start_ns &&
           a.step.end_ns == b.step.end_ns;
}

/* The form by step that shows `step`; or the whole run, for NONE. */
static inline struct tree_form tree_form_of_step(enum tree_order order,
                                                 const struct iterations *iterations, uint32_t step)
{
    return (struct tree_form){order, true,
                              step == NONE ? SPAN_NONE : iterations->all.at[step].span};
}

/* The step that a form names, or NONE. */
uint32_t tree_form_step(struct tree_form form, const struct iterations *iterations);

struct tree_view {
    const struct selection *selection;
    struct tree_form form;
    bool has_usual;         /* the step is set against a typical one */
    bool steps_overlap;     /* as threads run them side by side */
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
                     const struct iterations *iterations, struct tree_form form);

void tree_view_free(struct tree_view *tree);

/* Opens the first thread, and on down for as long as there is little to see. */
void tree_view_open_start(struct tree_view *tree);

/*
 * In a tree by weight, the last row of the heaviest path; or NO_PLACE. In a step that is slower
 * than usual, the path follows the time that it has lost.
 */
struct tree_place tree_view_heaviest(const struct tree_view *tree);

/* Opens the path to `end`, and then other heavy rows, as far as `height` rows hold them. */
void tree_view_open_path(struct tree_view *tree, struct tree_place end, int height);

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
