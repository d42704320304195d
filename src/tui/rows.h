/* Changing the viewer's scope or the tree's order, which needs a new selection and new rows. */
#pragma once

#include "viewer.h"

/* A selection and the tree's rows for it, while they are made away from the viewer. */
struct rows {
    struct scope scope;
    enum tree_order order;
    struct counted *kept; /* the viewer's selection, which serves if the filter is the same */
    struct counted *made;
    bool is_selected_anew;
    struct tree_view tree;
};

struct shown_rows *shown_rows_new(void);
void shown_rows_free(struct shown_rows *shown);

/* Only rows_make() may run in a task's work. Free the rows also after they are taken. */
void rows_init(struct rows *rows, const struct viewer *viewer, enum tree_order order);
bool rows_make(struct rows *rows, const struct request *request, const struct scope *scope,
               struct error *error);
void rows_take(struct viewer *viewer, struct rows *rows); /* and cancels what was asked for */
void rows_free(struct rows *rows);

/* All four at once, on the viewer's thread. */
bool rows_set(struct viewer *viewer, const struct scope *scope, enum tree_order order,
              struct error *error);

struct rows_wish {
    const struct scope *scope;
    enum tree_order order;
    const struct scope *before; /* where stopping the task leads; NULL if it cannot be stopped */
    void (*when_shown)(struct viewer *viewer); /* or NULL */
};

/* Queues a task with a copy of the wish, in place of one that has not started. */
void rows_ask(struct viewer *viewer, struct rows_wish wish);

/* Starts the queued task, unless another is making rows. The second shows a failure. */
bool rows_follow(struct viewer *viewer, struct error *error);
void rows_catch_up(struct viewer *viewer);

/* What the newest task will show; without one, what is shown. It lasts until the next change. */
const struct scope *rows_wanted_scope(const struct viewer *viewer);
enum tree_order rows_wanted_order(const struct viewer *viewer);

/* The order that the tree had when it was last merged. */
enum tree_order rows_merged_order(const struct viewer *viewer);
