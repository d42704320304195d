/*
 * The viewer's state, and the way from a key to a frame: key, keymap, action, pane, screen. Nothing
 * here knows of a terminal, so `render` and the tests drive all of it.
 */
#pragma once

#include "command/tuning.h"
#include "pane.h"
#include "prompt.h"
#include "session/named_store.h"
#include "settings.h"
#include "task.h"
#include "view/tree_view.h"

/* What the viewer is run on. */
struct display {
    int width;
    int height;
    int colours;
    bool ascii;
    bool is_terminal; /* else neither the view nor the settings are saved */
    bool is_page;     /* the page gives the place to start at, and shows the profile's notes */
};

/* A message shows above the last line, until the next key. */
struct notice {
    struct buffer text;
    enum look look;
    bool is_aside; /* it takes one line, however long it is */
    bool is_whole; /* it takes as many lines as it needs, and not just two */
};

/* What rows.c keeps beside the viewer's scope and tree. */
struct shown_rows {
    struct counted *selection;
    enum tree_order merged_order; /* the tree's last merged order; TREE_IN_TIME before the first */
    bool has_opened[3];
    struct rows_task *queued; /* or NULL */
};

/* How many rows each part of the timeline has, beside its lanes. The legend is below them. */
struct timeline_parts {
    int sentence;
    int strip;
    int ruler;
    int legend;
};

/* How much of the screen each slot has. */
struct layout {
    struct area areas[SLOTS];
    struct timeline_parts parts;
    bool is_maximised;
    bool has_grab; /* the pointer belongs to the timeline's slot until the button is released */
};

/* What all panes share. Whatever only one of them needs is in its own state; see pane.h. */
struct viewer {
    struct request *request;
    const struct trace *trace;
    const struct iterations *iterations;
    struct named_store stores[2]; /* by named_store_kind */
    struct rounds rounds;

    const struct keymap *keymap;
    struct display display;
    struct settings settings;
    struct theme theme;

    /* Only rows.c replaces the scope, the selection and the tree, and it does so together. */
    struct scope scope;
    struct selection selection; /* a copy of the one in `rows`, which tasks may hold */
    struct tree_view tree;
    struct shown_rows rows;
    struct view view;

    struct panes *panes;
    struct layout layout;
    json_t *jumps;
    json_t *saved_state;
    struct tasks tasks;
    struct prompt prompt;
    struct notice message;

    /* For the terminal to act on. */
    char *clipboard;
    const char *clipboard_condition; /* see clipboard.h; or NULL */
    bool repaint;
    bool quit;
};

/* `request` is open, and outlives the viewer, as does the keymap. The viewer must not move. */
bool viewer_init(struct viewer *viewer, struct request *request, const struct keymap *keymap,
                 struct display display, struct error *error);

/* Waits for the threads of its tasks. */
void viewer_free(struct viewer *viewer);

void viewer_resize(struct viewer *viewer, int width, int height);
void viewer_press(struct viewer *viewer, uint32_t key);
void viewer_take_key(struct viewer *viewer, uint32_t key); /* without waiting for a task */
void viewer_point(struct viewer *viewer, struct pointer pointer);
void viewer_act(struct viewer *viewer, enum action action);
void viewer_draw(struct viewer *viewer, struct screen *screen);
void viewer_apply_settings(struct viewer *viewer);

/*
 * For the event loop, before a frame: takes in the tasks that have ended, and the keys that waited
 * for them. Returns whether the screen has changed.
 */
bool viewer_catch_up(struct viewer *viewer);

/* Takes in what others have saved, and says whether there was any. */
bool viewer_poll(struct viewer *viewer);

void viewer_tell(struct viewer *viewer, enum look look, const char *format, ...) PRINTF(3);
#define viewer_say(viewer, ...) viewer_tell(viewer, LOOK_ACCENT, __VA_ARGS__)
#define viewer_warn(viewer, ...) viewer_tell(viewer, LOOK_WARNING, __VA_ARGS__)
void viewer_fail(struct viewer *viewer, const struct error *error);

/* Puts the text on the clipboard, and says so after `preface`. */
void viewer_set_clipboard(struct viewer *viewer, const char *preface, const char *text);

/* The view that the caption is about: the cover's own, or else the viewer's. */
const struct view *viewer_shown_view(const struct viewer *viewer);

/* The name of the first key for an action where the user now is, or "" if it has none. */
struct short_text viewer_key_for(const struct viewer *viewer, enum action action);

/* How many rows UP, DOWN, the page keys, START and END move by; 0 for any other action. */
int viewer_rows_for(enum action action, int page);
