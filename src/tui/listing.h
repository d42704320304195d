/* Commands that are run from the viewer, on what it has open, and the lists of their rows. */
#pragma once

#include "panel.h"
#include "request/bookmark.h"

/* Only `command` is required, and for a task `title`. */
struct invocation {
    const struct command *command;
    size_t count;
    const char *const *words; /* those after the command's name */
    const struct scope *scope;
    const char *title;

    const struct pane *pane; /* with a `struct listing` first in its state; else results_pane */
    void (*when_done)(struct viewer *viewer);
    bool can_stop; /* even though the command writes, or runs on the viewer's thread */
};

#define WORDS_OF(texts) ((const char *const *)(texts)->at)

/* The command whose result a list shows, so that it can be run again for other rows. */
struct listing {
    const struct command *command;
    vec_text words;
    struct scope scope;
    struct bookmark iterations; /* those of the scope by time, as a marker changes their numbers */
    char *title;
    int variant; /* which choice of its first parameter with choices was last asked for, or -1 */
};

extern const struct pane results_pane;

/* Gives the request the invocation's scope, if it has one, and its words. */
bool invocation_parse(struct request *request, struct invocation invocation, struct error *error);

/* Runs a quick command on the viewer's thread. The caller frees `result`, also on failure. */
bool invocation_run(struct viewer *viewer, struct invocation invocation, struct result *result,
                    struct error *error);

/*
 * Parses the invocation for a new task and starts that, or frees it. The work stores no marker, so
 * the task's `finish` calls invocation_catch_up(), which does.
 */
bool invocation_start(struct viewer *viewer, struct task *task, struct invocation invocation,
                      struct error *error);
void invocation_catch_up(struct viewer *viewer, struct request *request);

/* Starts a task that lists the command's rows, or that says what a writing command has done. */
bool listing_run(struct viewer *viewer, struct invocation invocation, struct error *error);

/* For a pane with a `struct listing`: list_act(), sorting, and the command's other kinds of row. */
bool listing_act(struct viewer *viewer, enum action action);
void listing_free(void *state);
