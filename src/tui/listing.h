/* Commands that are run from the viewer, on what it has open, and the lists of their rows. */
#pragma once

#include "list.h"
#include "request/bookmark.h"

struct invocation {
    const struct command *command;
    size_t count;
    char *const *words; /* those after the command's name */
    const struct scope *scope;
    const char *title;

    /* Each of these may be left out. */
    const struct pane *pane; /* with a `struct listed` first in its state; else results_pane */
    void (*when_done)(struct viewer *viewer);
    bool can_stop; /* even though the command writes */
};

/* The command whose result a list shows, so that it can be run again for other rows. */
struct listing {
    const struct command *command;
    vec_text words;
    struct scope scope;
    struct bookmark iterations; /* those of the scope by time, as a marker changes their numbers */
    char *title;
    int variant; /* which choice of its first parameter with choices was last asked for, or -1 */
};

struct listed {
    struct table_view table;
    struct listing listing;
};

extern const struct pane results_pane;

/* Starts a task that lists the command's rows, or that says what a writing command has done. */
bool listing_run(struct viewer *viewer, struct invocation invocation, struct error *error);

/* For a pane with a `struct listed`: list_act(), sorting, and the command's other kinds of row. */
bool listed_act(struct viewer *viewer, enum action action);
void listed_release(void *state);

/* Fails for paths, and for flags that send the result anywhere but to the screen. */
bool listing_check_local(const struct request *request, struct error *error);

/* For a task's request, before its work and after. A marker to keep is kept only afterwards. */
bool listing_parse(struct request *request, size_t count, char *const words[], struct error *error);
void listing_catch_up(struct viewer *viewer, struct request *request);
