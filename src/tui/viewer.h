/*
 * The viewer's state, and the way from a key to a frame: key, keymap, action, pane, screen. Nothing
 * here knows of a terminal, so `render` and the tests drive all of it.
 */
#pragma once

#include "analysis/idleness.h"
#include "command/tuning.h"
#include "keymap.h"
#include "prompt.h"
#include "request/bookmark.h"
#include "session/named_store.h"
#include "settings.h"
#include "task.h"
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
    /* These two may be NULL. The pointer is relative to the pane; the height shows all of it. */
    void (*point)(struct viewer *viewer, struct pointer pointer);
    int (*height)(struct viewer *viewer, int width);
    /* For a list: the user has moved to a row, or has chosen it. */
    void (*visit)(struct viewer *viewer, size_t row, bool is_chosen);
    /* For a panel of details: those that it shows now, for the caller to free. */
    vec_details (*describe)(const struct viewer *viewer);
};

extern const struct pane timeline_pane;
extern const struct pane tree_pane;
extern const struct pane details_pane;
extern const struct pane results_pane;
extern const struct pane schema_pane;
extern const struct pane findings_pane;
extern const struct pane evidence_pane;
extern const struct pane kernels_pane;
extern const struct pane diff_pane;
extern const struct pane help_pane;
extern const struct pane config_pane;

/* The timeline and the tree each have a slot. A panel borrows one; an overlay covers both. */
enum slot { SLOT_TIMELINE, SLOT_TREE, SLOTS };

/* What the viewer is run on. */
struct display {
    int width;
    int height;
    int colours;
    bool ascii;
    bool is_terminal; /* else neither the view nor the settings are saved */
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

/* A selection and the tree's rows for it, while they are made away from the viewer. */
struct rows {
    struct scope scope;
    enum tree_order order;
    struct counted *kept; /* the viewer's selection, which serves if the filter is the same */
    struct counted *made;
    bool is_selected_anew;
    struct tree_view tree;
};

struct viewer {
    struct request *request;
    const struct trace *trace;
    const struct iterations *iterations;
    const struct keymap *keymap;
    struct display display;
    struct settings settings;
    struct theme theme;
    vec_text notes;

    struct scope scope; /* as the user wants it */
    struct scope applied;
    struct scope before_change; /* what a cancelled prompt or a stopped change goes back to */
    bool scope_changed;
    bool can_undo_change;
    bool seeks_match; /* once the scope is applied */
    enum tree_order wanted_order;
    struct counted *shared_selection;
    struct selection selection; /* a copy that points into that */
    struct view view;
    struct tree_view tree;
    enum tree_order merged_order;
    bool has_merged;
    bool tree_led; /* the tree has just moved the cursor, and so need not follow it */

    struct index_range shown_iterations; /* for as long as the window is `shown_window` */
    struct span shown_window;
    uint32_t slowest_shown;     /* a place in the order of pace */
    struct event slowest_event; /* what that selected; once it is left, the order starts again */
    bool has_range[2]; /* its start and its end; the cursor stands in for one that is not set */
    int64_t range_ns[2];

    struct named_store stores[2]; /* by named_store_kind */
    char *bookmark;               /* the one last gone to or made, with the cursor that it had */
    struct cursor bookmark_cursor;
    char *edited;      /* the name of the item that the prompt is about */
    char *edited_note; /* its note, as the user was shown it */
    struct rounds rounds;
    bool has_own_findings;       /* which the session could not keep */
    size_t finding;              /* the one last chosen */
    struct compare *compare;     /* while the diff takes the place of the panes; else NULL */
    struct kernel_view *kernels; /* likewise, for the pages of a report */
    const struct launch_set *launches;
    struct job_heat *heat; /* made when it is first needed */
    json_t *jumps;
    json_t *saved_state;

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
    struct listing listing;
    int report_row;       /* in the list of reports */
    int schema_row;       /* in the list of tables */
    struct gap shown_gap; /* the one last gone to for its size, and its place in that order */
    int64_t shown_gap_place;
    int drag_x; /* or -1 */

    struct tasks tasks;
    vec_u32 held_keys; /* which wait for a task */
    struct prompt prompt;
    struct buffer message; /* until the next key */
    enum look message_look;

    /* For the terminal to act on. */
    char *clipboard;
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
void viewer_point(struct viewer *viewer, struct pointer pointer);
void viewer_act(struct viewer *viewer, enum action action);
void viewer_draw(struct viewer *viewer, struct screen *screen);

/*
 * For the event loop, before a frame: takes in the tasks that have ended, and the keys that waited
 * for them. Returns whether the screen has changed.
 */
bool viewer_catch_up(struct viewer *viewer);

/* Takes in what others have saved, and says whether there was any. */
bool viewer_poll(struct viewer *viewer);

void viewer_say(struct viewer *viewer, const char *format, ...) PRINTF(2);
void viewer_warn(struct viewer *viewer, const char *format, ...) PRINTF(2);
void viewer_fail(struct viewer *viewer, const struct error *error);

/* The name of the first key for an action where the user now is, or "" if it has none. */
struct short_text viewer_key_for(const struct viewer *viewer, enum action action);

/* For the rows that UP, DOWN, the page keys, START and END move by; 0 for any other action. */
int viewer_rows_for(enum action action, int page);

/* layout.c */
void viewer_lay_out(struct viewer *viewer);
struct area viewer_body(const struct viewer *viewer);
void viewer_apply_settings(struct viewer *viewer);
const struct pane *viewer_pane(const struct viewer *viewer, enum slot slot);
const struct pane *viewer_active_pane(const struct viewer *viewer);
void viewer_open_panel(struct viewer *viewer, const struct pane *panel, enum slot slot);
void viewer_close_panel(struct viewer *viewer);

/* Closes an overlay, the diff, a panel or a report's pages. False if there is none. */
bool viewer_close(struct viewer *viewer);

/* header.c, and chrome.c for the lines at the foot. */
void chrome_draw_header(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_foot(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_hints(const struct canvas *canvas, const struct keymap *keymap,
                       enum context context, const struct hint *hints);

/* typing.c. Adding a key gives it to viewer_take_key(), now or once a task has ended. */
void typing_add(struct viewer *viewer, uint32_t key);
bool typing_release(struct viewer *viewer); /* whether any key has acted */
void typing_forget(struct viewer *viewer);  /* the user has turned to something else */
bool typing_may_be_text(const struct keymap *keymap, const vec_u32 *held); /* the next key */
void viewer_take_key(struct viewer *viewer, uint32_t key);
bool viewer_stop_task(struct viewer *viewer); /* false if the user can stop none */

/* rows.c. Only rows_make() may run in a task's work. Free the rows also after they are taken. */
void rows_init(struct rows *rows, const struct viewer *viewer, enum tree_order order);
bool rows_make(struct rows *rows, const struct request *request, const struct scope *scope,
               struct error *error);
void rows_take(struct viewer *viewer, struct rows *rows); /* and the user wants no others */
void rows_free(struct rows *rows);

/* All four at once, on the viewer's thread. */
bool rows_set(struct viewer *viewer, const struct scope *scope, enum tree_order order,
              struct error *error);

/* Starts a task for `scope` and `wanted_order`, if they have changed. The second shows failure. */
bool rows_follow(struct viewer *viewer, struct error *error);
void viewer_follow_scope(struct viewer *viewer);

/* filter.c. Seeking goes to a match, unless the cursor is on one. */
void filter_seek_match(struct viewer *viewer);
bool filter_act(struct viewer *viewer, enum action action);

/* Asks for `scope` as the viewer's, or fails and leaves the old one. */
bool filter_set_scope(struct viewer *viewer, const struct scope *scope, struct error *error);

/* pane_timeline.c: how many of the pane's rows the overview and the ruler take. */
int timeline_head_height(const struct viewer *viewer, int height);
bool timeline_act_on(struct viewer *viewer, struct view *view, enum action action);

/* pane_tree.c */
void tree_follow_cursor(struct viewer *viewer);

/* details.c: for a panel that has `describe`. */
int details_height(struct viewer *viewer, int width);
void details_draw(struct viewer *viewer, const struct canvas *canvas, bool focused,
                  const char *title, const char *subject);
bool details_act(struct viewer *viewer, enum action action);
#define DETAILS_OPERATIONS(describing) \
    .act = details_act, .height = details_height, .describe = (describing)

/* pane_ask.c: `line` is what follows :ask. */
bool ask_here(struct viewer *viewer, const char *line, struct error *error);

/* pane_why.c */
bool gaps_act(struct viewer *viewer, enum action action);

/* pane_findings.c. The current finding is NULL where there are none. */
const json_t *findings_current(const struct viewer *viewer);
void findings_fill(struct viewer *viewer);
void findings_show(struct viewer *viewer);
bool findings_diagnose(struct viewer *viewer, const struct scope *scope, size_t count,
                       char *const words[], struct error *error);

/* pane_round.c. The loop's commands have panes of their own, and are not listed as others are. */
bool tuning_act(struct viewer *viewer, enum action action);
bool tuning_has_pane(const struct command *command);
bool tuning_run_here(struct viewer *viewer, const struct command *command, size_t count,
                     char *const words[], struct error *error);
bool rounds_poll(struct viewer *viewer);

/* kernel_state.c. Restoring from NULL closes the pages, or without a timeline opens the first. */
bool kernels_act(struct viewer *viewer, enum action action);
void kernels_close(struct viewer *viewer);
json_t *kernels_store(const struct viewer *viewer);
void kernels_restore(struct viewer *viewer, const json_t *stored);
void kernels_add_detail(const struct viewer *viewer, vec_details *details, struct event event);
void kernels_fill_caption(const struct viewer *viewer, struct caption *caption);
void kernels_draw_header(const struct viewer *viewer, const struct canvas *canvas);
void kernels_add_place(struct buffer *out, const struct viewer *viewer);
const char *kernels_current_name(const struct viewer *viewer); /* or NULL */

/* pane_ranks.c */
bool ranks_act(struct viewer *viewer, enum action action);
void ranks_forget(struct viewer *viewer);

/* pane_diff.c. The words are those of the diff command, less the run before. */
bool compare_open(struct viewer *viewer, size_t count, char *const words[], struct error *error);
void compare_ask(struct viewer *viewer);
void compare_close(struct viewer *viewer);
const struct view *viewer_shown_view(const struct viewer *viewer);

/* pane_reports.c and pane_schema.c */
bool reports_act(struct viewer *viewer, enum action action);
void schema_show(struct viewer *viewer, const char *table);

/* pane_results.c. Shows the result in a list pane, and takes it over. */
void results_show(struct viewer *viewer, const struct pane *pane, struct result *result,
                  const char *title);
void list_draw(struct viewer *viewer, const struct canvas *canvas, bool focused);
bool list_act(struct viewer *viewer, enum action action);
void list_point(struct viewer *viewer, struct pointer pointer);
int list_height(struct viewer *viewer, int width);
void list_visit(struct viewer *viewer, bool is_chosen);
bool list_act_on_rows(struct viewer *viewer, enum action action); /* also sorts, and varies */
#define LIST_OPERATIONS(acting) \
    .draw = list_draw, .act = (acting), .point = list_point, .height = list_height

/* iterations.c. The current one is that of the cursor; NONE from far out, with nothing selected. */
bool iterations_act(struct viewer *viewer, enum action action);
void iterations_follow_marker(struct viewer *viewer); /* the session's, which has changed */
void iterations_take(struct viewer *viewer, struct iterations *found);
void iteration_go_to(struct viewer *viewer, struct index_range run);
uint32_t iteration_current(const struct viewer *viewer);
struct index_range iterations_shown(const struct viewer *viewer);

/* bookmarks.c. The range is SPAN_NONE where neither end is set. */
bool bookmarks_act(struct viewer *viewer, enum action action);
struct span viewer_range(const struct viewer *viewer);
void viewer_set_range(struct viewer *viewer, struct span range);

/* pane_shelves.c */
bool stores_act(struct viewer *viewer, enum action action);
void stores_changed(struct viewer *viewer);
bool stores_add_command(struct buffer *out, struct viewer *viewer);

/* state.c. Saving writes view.json, if the view has changed since it was opened or last saved. */
json_t *state_store(struct viewer *viewer);
void state_begin(struct viewer *viewer);
bool state_save(struct viewer *viewer, struct error *error);
void state_restore(struct viewer *viewer, const json_t *state);
void state_restore_bookmark(struct viewer *viewer, const struct stored_item *item,
                            bool with_filter);
void viewer_stand_on(struct viewer *viewer, const char *bookmark);

/* The one stood on; NULL once the cursor has left it. */
const struct stored_item *viewer_bookmark(const struct viewer *viewer);

/* jumps.c */
void state_note_jump(struct viewer *viewer);
bool state_jump_back(struct viewer *viewer);
void state_show_bookmark(struct viewer *viewer, const struct stored_item *item, bool with_filter);

/* listing.c. Runs a command as a task, on the open profile and in `scope`, and lists its rows. */
bool listing_run(struct viewer *viewer, const struct command *command, size_t count,
                 char *const words[], const struct scope *scope, const char *title,
                 struct error *error);
bool listing_run_then(struct viewer *viewer, const struct command *command, size_t count,
                      char *const words[], const struct scope *scope, const char *title,
                      void (*when_done)(struct viewer *viewer), struct error *error);
void listing_next_variant(struct viewer *viewer);
void listing_free(struct listing *listing);
bool listing_check_local(const struct request *request, struct error *error);

/* For a task's request, before its work and after. A marker to keep is kept only afterwards. */
bool listing_parse(struct request *request, size_t count, char *const words[], struct error *error);
void listing_catch_up(struct viewer *viewer, struct request *request);

/* command_line.c */
extern const struct question command_question;
