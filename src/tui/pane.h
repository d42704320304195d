/*
 * A pane is a table of operations and a state of its own. The open panes are a stack with at most
 * one pane at each place, so opening a pane replaces the one that has its place.
 */
#pragma once

#include "analysis/details.h"
#include "keymap.h"
#include "view/table_view.h"
#include "view/view.h"

struct pointer {
    enum {
        POINTER_PRESS,
        POINTER_DRAG,
        POINTER_RELEASE,
        POINTER_WHEEL_UP,
        POINTER_WHEEL_DOWN
    } kind;
    int x;
    int y;
};

/* One or two keys that matter now, for the last line. A list of them ends with a zeroed one. */
struct hint {
    enum action action;
    enum action other;
    const char *text;
};

/* The hints that end the lists of most panels. */
#define HINTS_TO_CLOSE                   \
    {ACTION_QUIT, ACTION_NONE, "close"}, \
    {                                    \
        0                                \
    }
#define HINTS_TO_ENLARGE_OR_CLOSE {ACTION_MAXIMISE, ACTION_NONE, "whole screen"}, HINTS_TO_CLOSE

/* What a panel of details shows. */
struct description {
    struct buffer title;
    struct buffer subject; /* follows the title and the number of lines out of sight */
    vec_details details;
};

/* The two halves of the body. A panel borrows one of them. */
enum slot { SLOT_TIMELINE, SLOT_TREE, SLOTS };

/* From the bottom of the stack to its top. Closing takes the highest pane above the tree. */
enum place_on_stack {
    PLACE_TIMELINE,
    PLACE_TREE,
    PLACE_PAGES,   /* instead of the timeline and the tree, with room for a panel below */
    PLACE_PANEL,   /* in one slot */
    PLACE_BODY,    /* all between the header and the foot */
    PLACE_OVERLAY, /* a box over the rest */
    PLACES,
};

/* Which slot a panel opens in, and which slot has the keys then. */
enum seat {
    SEAT_FOCUSED,   /* the tree's slot, with the keys */
    SEAT_UNFOCUSED, /* the tree's slot, and the keys go to the timeline */
    SEAT_OPPOSITE,  /* the slot that does not have the keys */
};

enum viewer_change {
    CHANGE_CURSOR,
    CHANGE_STEPS,  /* they are about to be replaced, which ends all indexes into them */
    CHANGE_STORES, /* the session's bookmarks or named filters */
    CHANGE_ROUNDS, /* the session's findings or rounds */
    CHANGES,
};

/* Each pane has a place, a context, hints and `draw`, and a panel has `height`. */
struct pane {
    enum place_on_stack place;
    enum seat seat;
    bool is_tall;       /* a panel that may take three fifths of the body, and not just half */
    bool shortens_foot; /* on a low screen, the caption gives up its second line for this pane */
    bool takes_wheel;   /* else the wheel is the actions UP and DOWN */
    enum context context;
    const struct hint *hints; /* a panel without any says how to close it */
    const char *help_title;   /* under which the help lists the hints of an open cover */

    size_t state_size;
    bool keeps_state;             /* while it is closed */
    void (*release)(void *state); /* frees the parts of the state, which may still be zeroed */

    /* What its action does while it is closed, where that is more than pane_open(). */
    void (*open)(struct viewer *viewer);
    bool (*must_stay)(const struct viewer *viewer); /* whether the user cannot close it */
    void (*draw)(struct viewer *viewer, const struct canvas *canvas, bool focused);
    int (*height)(struct viewer *viewer, int width); /* that shows all of it */
    /* False leaves the action to its entry in action.h. */
    bool (*act)(struct viewer *viewer, enum action action);
    void (*point)(struct viewer *viewer, struct pointer pointer); /* relative to the pane */
    /* Called for a pane that is open, or that has kept its state. */
    void (*on[CHANGES])(struct viewer *viewer, const struct pane *pane);

    /* Unless this is 0, only actions with that flag get past the pane; `refuse` says so. */
    unsigned admits;
    void (*refuse)(struct viewer *viewer);

    /* For a list: the user has moved to a row, or has chosen it. See panel.h. */
    void (*visit)(struct viewer *viewer, size_t row, bool is_chosen);
    /* For a panel of details: fills in what it shows now. See panel.h. */
    void (*describe)(const struct viewer *viewer, struct description *out);

    /* For a cover, which is a pane at PLACE_PAGES or PLACE_BODY. Each may be NULL. */
    void (*draw_header)(const struct viewer *viewer, const struct canvas *canvas);
    const struct view *(*view)(const struct viewer *viewer); /* where it has one of its own */
    void (*init_caption)(const struct viewer *viewer, struct caption *caption);
    void (*add_bookmark_name)(struct buffer *out, const struct viewer *viewer);
    const char *(*name_to_copy)(const struct viewer *viewer); /* or NULL */

    /*
     * A pane in action.h that is part of the stored view names its key there. `store` is called
     * while it is open. `restore` is always called, with null or NULL if it was closed. A
     * panel may have neither, and then only its slot is stored.
     */
    const char *stored_as;
    json_t *(*store)(const struct viewer *viewer);
    void (*restore)(struct viewer *viewer, const json_t *stored);
};

struct pane_and_state {
    const struct pane *pane;
    void *state;
};

/* Only pane.c changes `stack` and `states`. */
struct panes {
    const struct pane *stack[PLACES];
    VEC(struct pane_and_state) states;
    enum slot focus; /* the slot that has the keys */

    /* One panel is open at a time, so all panels share these. */
    enum slot panel_slot;
    struct table_view table; /* of a list */
    int details_top;         /* the first line of details that shows */
};

void panes_free(struct panes *panes);
void panes_notify(struct viewer *viewer, enum viewer_change change);

/* These two cover the slot that has the keys, and each pane with `stored_as`. */
void panes_store(const struct viewer *viewer, json_t *view);
void panes_restore(struct viewer *viewer, const json_t *view);

/* Its `state_size` bytes, which start zeroed and never move. */
void *pane_state(const struct viewer *viewer, const struct pane *pane);

void pane_open(struct viewer *viewer, const struct pane *pane);
void pane_toggle(struct viewer *viewer, const struct pane *pane);

/* Closing a pane that is not open, or NULL, does nothing. Discarding drops a kept state too. */
void pane_close(struct viewer *viewer, const struct pane *pane);
void pane_discard(struct viewer *viewer, const struct pane *pane);
bool pane_close_top(struct viewer *viewer); /* false if there is none that the user can close */

bool pane_is_open(const struct viewer *viewer, const struct pane *pane);
bool pane_is_shown(const struct viewer *viewer, const struct pane *pane); /* not under the body */

/* These three may return NULL. The gate is the highest pane that has `admits`. */
const struct pane *pane_at(const struct viewer *viewer, enum place_on_stack place);
const struct pane *pane_cover(const struct viewer *viewer);
const struct pane *pane_gate(const struct viewer *viewer);

const struct pane *pane_in(const struct viewer *viewer, enum slot slot);
const struct pane *pane_active(const struct viewer *viewer); /* the one that has the keys */
