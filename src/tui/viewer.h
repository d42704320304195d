/*
 * The viewer's state, and the way from a key to a frame: key, keymap, action, pane, grid. Nothing
 * here knows of a terminal, so `render` and the tests drive all of it.
 */
#pragma once

#include "command/command.h"
#include "keymap.h"
#include "prompt.h"
#include "settings.h"
#include "view/table_view.h"
#include "view/tree_view.h"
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

struct pane {
    enum context context;
    const struct hint *hints;
    void (*draw)(struct viewer *viewer, const struct canvas *canvas, bool focused);
    /* False leaves the action to the viewer as a whole. */
    bool (*act)(struct viewer *viewer, enum action action);
    /* These two may be NULL. The pointer is relative to the pane; the height is that for all of it.
     */
    void (*point)(struct viewer *viewer, struct pointer pointer);
    int (*height)(const struct viewer *viewer, int width);
};

extern const struct pane timeline_pane;
extern const struct pane tree_pane;
extern const struct pane details_pane;
extern const struct pane results_pane;
extern const struct pane help_pane;
extern const struct pane config_pane;

/* The timeline and the tree each have a slot. A panel borrows one; an overlay covers both. */
enum slot { SLOT_TIMELINE, SLOT_TREE, SLOTS };

/* What the viewer is run on. */
struct display {
    int colours;
    bool ascii;
    bool is_terminal; /* else nothing is saved */
};

struct viewer {
    const struct trace *trace;
    struct load_options load;
    const struct keymap *keymap;
    struct display display;
    struct settings settings;
    struct theme theme;
    vec_text notes;

    struct scope scope; /* as the user wants it */
    struct scope applied;
    struct scope before_prompt;
    bool scope_changed;
    struct selection selection;
    struct view view;
    struct tree_view tree;
    enum tree_order merged_order;
    bool has_merged;
    bool tree_led; /* the tree has just moved the cursor, and so need not follow it */

    int width;
    int height;
    struct area areas[SLOTS];

    enum slot focus;
    bool maximised;
    const struct pane *panel;
    enum slot panel_slot;
    const struct pane *overlay;
    int overlay_line;
    int details_top;
    struct table_view results;
    int drag_x; /* or -1 */

    struct prompt prompt;
    struct buffer message; /* until the next key */
    enum look message_look;

    /* For the terminal to act on. */
    char *clipboard;
    bool repaint;
    bool quit;
};

/* `request` is open, and outlives the viewer, as does the keymap. The viewer must not move. */
bool viewer_init(struct viewer *viewer, const struct request *request, const struct keymap *keymap,
                 struct display display, struct error *error);
void viewer_free(struct viewer *viewer);

void viewer_resize(struct viewer *viewer, int width, int height);
void viewer_press(struct viewer *viewer, uint32_t key);
void viewer_point(struct viewer *viewer, struct pointer pointer);
void viewer_act(struct viewer *viewer, enum action action);
void viewer_draw(struct viewer *viewer, struct grid *grid);

void viewer_say(struct viewer *viewer, const char *format, ...) PRINTF(2);
void viewer_warn(struct viewer *viewer, const char *format, ...) PRINTF(2);
void viewer_fail(struct viewer *viewer, const struct error *error);

/* The name of the first key for an action where the user now is, or "" if it has none. */
struct word viewer_key_for(const struct viewer *viewer, enum action action);

/* For the rows that UP, DOWN, the page keys, START and END move by; 0 for any other action. */
int viewer_rows_for(enum action action, int page);

/* layout.c */
void viewer_lay_out(struct viewer *viewer);
void viewer_apply_settings(struct viewer *viewer);
const struct pane *viewer_pane(const struct viewer *viewer, enum slot slot);
const struct pane *viewer_active_pane(const struct viewer *viewer);
void viewer_open_panel(struct viewer *viewer, const struct pane *panel, enum slot slot);
bool viewer_close(struct viewer *viewer); /* an overlay or a panel; false if there is none */

/* chrome.c: the header, and the lines at the foot. */
void chrome_draw_header(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_foot(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_hints(const struct canvas *canvas, const struct keymap *keymap,
                       enum context context, const struct hint *hints);

/* filter.c. The selection follows `scope` lazily, so keys that arrive together cost one pass. */
bool filter_refresh(struct viewer *viewer, struct error *error);
bool filter_act(struct viewer *viewer, enum action action);

/* Takes `scope` as the viewer's, or fails and leaves the old one. */
bool filter_set_scope(struct viewer *viewer, const struct scope *scope, struct error *error);

/* pane_timeline.c: how many of the pane's rows the overview and the ruler take. */
int timeline_head_height(const struct viewer *viewer, int height);

/* pane_tree.c */
void tree_follow_cursor(struct viewer *viewer);
void tree_set_order(struct viewer *viewer, enum tree_order order);

/* pane_results.c. Shows the result, and takes it over. */
void results_show(struct viewer *viewer, struct result *result, const char *title);

/* command_line.c */
extern const struct question command_question;
