/* Changing the viewer's scope or the tree's form, which needs a new selection and new rows. */
#pragma once

#include "viewer.h"

/* A task that makes a selection for its request's scope, and the tree's rows for that. */
struct rows_task {
    struct task task;
    struct tree_form form;
    struct tree_view tree;

    /* From a rows_wish. These two are for the viewer's thread. */
    struct scope before;
    void (*when_shown)(struct viewer *viewer);
};

/* As task_new(), for a kind that begins with a rows_task. It starts with a copy of `scope`. */
void *rows_task_new(struct viewer *viewer, const struct task_kind *kind, const char *title,
                    const struct scope *scope, struct tree_form form);

/* The `work` and the `release` of such a kind. */
bool rows_make(void *context, struct error *error);
void rows_release(void *context);

/* For its `finish`: shows the rows, and cancels what rows_ask() has asked for. */
void rows_take(struct viewer *viewer, struct rows_task *own);

/* Makes the rows and takes them at once, on the viewer's thread. */
bool rows_set(struct viewer *viewer, const struct scope *scope, struct tree_form form,
              struct error *error);

struct rows_wish {
    const struct scope *scope;
    struct tree_form form;
    const struct scope *before; /* where stopping the task leads; NULL if it cannot be stopped */
    void (*when_shown)(struct viewer *viewer); /* or NULL */
};

/* Queues a task with a copy of the wish, in place of one that has not started. */
void rows_ask(struct viewer *viewer, struct rows_wish wish);

/* Starts the queued task, unless another is making rows. The second shows a failure. */
bool rows_follow(struct viewer *viewer, struct error *error);
void rows_catch_up(struct viewer *viewer);

/* Whether no task is about to replace the rows. */
bool rows_are_settled(const struct viewer *viewer);

/* What the newest task will show; without one, what is shown. It lasts until the next change. */
const struct scope *rows_wanted_scope(const struct viewer *viewer);
struct tree_form rows_wanted_form(const struct viewer *viewer);

void rows_free(struct shown_rows *shown);

/* filter.c: asks for `scope` as the viewer's, or fails and leaves the old one. */
bool filter_set_scope(struct viewer *viewer, const struct scope *scope, struct error *error);

/* A question's `toggle_regex`: the prompt's choice becomes that of the viewer's scope. */
void filter_take_regex(struct viewer *viewer);
