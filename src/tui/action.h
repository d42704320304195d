/*
 * All that a key can do. The enum, the names in keymaps, the help screen and the declarations of
 * the handlers come from this list. The pane that has the keys is offered each action first.
 */
#pragma once

#include <stdbool.h>

struct viewer;
struct pane;

enum action_flag {
    JUMPS = 1 << 0,         /* it goes so far that jump-back returns from it */
    ASKS = 1 << 1,          /* it may open a prompt, so the keys typed after it may be text */
    IN_TIME = 1 << 2,       /* it only moves in time, and need not wait for a slow answer */
    NEVER_WAITS = 1 << 3,   /* it need not wait for any slow task */
    HIDES_COMMAND = 1 << 4, /* its name alone at the : prompt means it, and not the command */
    AT_PROMPT = 1 << 5,     /* it edits the line of a prompt */
    OF_STEPS = 1 << 6,      /* it has no hint in a profile without steps */
    /* It works while that kind of pane is open; see `admits` in pane.h. */
    OVER_REPORT = 1 << 7,
    OVER_DIFF = 1 << 8,
    OVER_OVERLAY = 1 << 9,
    OVER_CONTRAST = 1 << 10,
    OF_PAGE = 1 << 11, /* `page act` takes it, as it changes nothing but the view */
    OVER_STORED = OVER_REPORT | OVER_CONTRAST, /* the panes that a bookmark restores */
    OVER_ALL = OVER_STORED | OVER_DIFF | OVER_OVERLAY,
};

/*
 * DO names a function, `void handler(struct viewer *, enum action)`. PANE names a pane, which the
 * action opens and closes. A LOCAL action does something only where a pane or the prompt takes it.
 */
/* clang-format off */
#define ACTIONS(SECTION, DO, PANE, LOCAL) \
    SECTION("Time") \
    DO(PAN_LEFT, "pan-left", "move earlier", timeline_act, IN_TIME) \
    DO(PAN_RIGHT, "pan-right", "move later", timeline_act, IN_TIME) \
    DO(PAGE_LEFT, "page-left", "a page earlier", timeline_act, IN_TIME) \
    DO(PAGE_RIGHT, "page-right", "a page later", timeline_act, IN_TIME) \
    DO(NEXT_EVENT, "next-event", "the lane's next event", timeline_act, IN_TIME | OF_PAGE) \
    DO(PREVIOUS_EVENT, "previous-event", "lane's previous event", \
       timeline_act, IN_TIME | OF_PAGE) \
    DO(PREVIOUS_NAMESAKE, "previous-namesake", "previous of this name", \
       namesakes_step, JUMPS | OF_PAGE) \
    DO(NEXT_NAMESAKE, "next-namesake", "the next of this name", namesakes_step, JUMPS | OF_PAGE) \
    DO(ZOOM_IN, "zoom-in", "zoom in at the cursor", timeline_act, IN_TIME) \
    DO(ZOOM_OUT, "zoom-out", "zoom out", timeline_act, IN_TIME) \
    DO(FIT_SELECTION, "fit-selection", "fit the selection", \
       timeline_act, IN_TIME | JUMPS | OF_PAGE) \
    DO(FIT_ALL, "fit-all", "fit everything", timeline_act, IN_TIME | JUMPS) \
    DO(FOLLOW_LINK, "follow-link", "kernel to or from launch", \
       links_follow, IN_TIME | JUMPS | OVER_REPORT | OF_PAGE) \
    SECTION("Lanes and rows") \
    DO(UP, "up", "the lane or row above", timeline_act, 0) \
    DO(DOWN, "down", "the lane or row below", timeline_act, 0) \
    DO(PAGE_UP, "page-up", "a page of rows up", timeline_act, 0) \
    DO(PAGE_DOWN, "page-down", "a page of rows down", timeline_act, 0) \
    DO(START, "start", "go to the start", timeline_act, JUMPS) \
    DO(END, "end", "go to the end", timeline_act, JUMPS) \
    DO(TOGGLE_FOLD, "toggle-fold", "fold or unfold", timeline_act, 0) \
    DO(PIN_LANE, "pin-lane", "pin the lane to the top", lanes_act, 0) \
    DO(HIDE_LANE, "hide-lane", "hide the lane", lanes_act, 0) \
    DO(LANE_UP, "lane-up", "move the lane up", lanes_act, 0) \
    DO(LANE_DOWN, "lane-down", "move the lane down", lanes_act, 0) \
    DO(ALL_LANES, "all-lanes", "quiet and hidden lanes", lanes_act, 0) \
    DO(FOLD, "fold", "tree: fold, or go up", tree_act, 0) \
    DO(UNFOLD, "unfold", "tree: unfold, or go in", tree_act, 0) \
    PANE(DETAILS, "details", "details; choose a row", details_pane, 0) \
    SECTION("Filter") \
    DO(FILTER, "filter", "filter by name", filter_ask, ASKS) \
    DO(NEXT_MATCH, "next-match", "the next match", filter_step, JUMPS | OF_PAGE) \
    DO(PREVIOUS_MATCH, "previous-match", "the previous match", filter_step, JUMPS | OF_PAGE) \
    DO(MIN_DURATION, "min-duration", "hide shorter events", filter_ask, ASKS) \
    DO(SEARCH, "search", "list what matches", filter_ask, ASKS | HIDES_COMMAND) \
    DO(SAVE_FILTER, "save-filter", "name the filter", stores_save_filter, ASKS) \
    PANE(FILTERS, "filters", "list named filters", filters_pane, 0) \
    DO(CLEAR, "clear", "stop, close, or clear", filter_clear, OVER_ALL) \
    SECTION("Iterations") \
    DO(PREVIOUS_ITERATION, "previous-iteration", "the previous iteration", \
       iteration_jump, JUMPS | OF_STEPS | OF_PAGE) \
    DO(NEXT_ITERATION, "next-iteration", "the next iteration", \
       iteration_jump, JUMPS | OF_STEPS | OF_PAGE) \
    DO(SLOWEST, "slowest", "the next slowest step", iteration_jump, JUMPS | OF_STEPS | OF_PAGE) \
    PANE(CONTRAST, "contrast", "against a typical step", \
         contrast_pane, JUMPS | OF_STEPS | OVER_CONTRAST) \
    PANE(ITERATIONS, "iterations", "list the iterations", iterations_pane, 0) \
    SECTION("Answers") \
    PANE(WHY_IDLE, "why-idle", "why the GPU is idle", why_pane, OF_PAGE) \
    DO(NEXT_GAP, "next-gap", "the next largest gap", why_go_to_next_gap, JUMPS | OF_PAGE) \
    DO(CRITICAL_PATH, "critical-path", "light the critical path", critical_toggle, 0) \
    DO(WHAT_IF, "what-if", "what if it were faster", what_if_ask, ASKS) \
    PANE(REPORTS, "reports", "choose a report", reports_pane, 0) \
    PANE(KERNEL_REPORT, "kernel-report", "ncu report, or command", \
       kernels_pane, OVER_REPORT | OF_PAGE) \
    PANE(FLAME, "flame", "flame graph", flame_pane, 0) \
    PANE(RANKS, "ranks", "heat map of ranks", ranks_pane, 0) \
    PANE(SCHEMA, "schema", "the export's tables", schema_pane, HIDES_COMMAND) \
    LOCAL(REVERSE, "reverse", "list: reverse the sort", 0) \
    SECTION("From finding to fix") \
    PANE(FINDINGS, "findings", "diagnose; list findings", findings_pane, OVER_DIFF) \
    DO(PROPOSE, "propose", "propose a change", round_propose, ASKS | OVER_DIFF | HIDES_COMMAND) \
    PANE(COMPARE, "compare", "diff with the run after", diff_pane, ASKS | OVER_DIFF) \
    DO(ACCEPT_CHANGE, "accept-change", "accept the change", round_decide, ASKS | OVER_DIFF) \
    DO(REJECT_CHANGE, "reject-change", "reject the change", round_decide, ASKS | OVER_DIFF) \
    PANE(REVIEW, "review", "list the changes tried", round_pane, OVER_DIFF) \
    SECTION("Bookmarks") \
    DO(BOOKMARK, "bookmark", "save a bookmark", \
       bookmarks_ask_name, ASKS | OVER_STORED | OVER_DIFF | HIDES_COMMAND) \
    PANE(BOOKMARKS, "bookmarks", "list the bookmarks", bookmarks_pane, OVER_REPORT) \
    DO(PREVIOUS_BOOKMARK, "previous-bookmark", "the previous bookmark", \
       bookmarks_step, JUMPS | OVER_STORED | OF_PAGE) \
    DO(NEXT_BOOKMARK, "next-bookmark", "the next bookmark", \
       bookmarks_step, JUMPS | OVER_STORED | OF_PAGE) \
    DO(JUMP_BACK, "jump-back", "back from a jump", jumps_go_back, OVER_STORED) \
    DO(RANGE_START, "range-start", "start a range", timeline_mark_range, 0) \
    DO(RANGE_END, "range-end", "end the range", timeline_mark_range, 0) \
    DO(NOTE, "note", "edit a bookmark's note", stores_change_item, ASKS | OVER_STORED | OVER_DIFF) \
    DO(RENAME, "rename", "list: rename the row", stores_change_item, OVER_REPORT) \
    DO(REMOVE, "remove", "list: remove the row", stores_change_item, OVER_REPORT) \
    DO(UNDO, "undo", "undo the last change", stores_undo, OVER_STORED) \
    SECTION("Panes") \
    DO(SWITCH_PANE, "switch-pane", "go to the other pane", pane_switch, OVER_REPORT) \
    DO(MAXIMISE, "maximise", "show only this pane", layout_maximise, 0) \
    DO(TREE_MODE, "tree-mode", "tree or list: other rows", tree_reorder, 0) \
    DO(SORT, "sort", "sort the tree or list", tree_reorder, 0) \
    DO(FULL_NAMES, "full-names", "full demangled names", timeline_toggle, 0) \
    DO(TIME_MODE, "time-mode", "clock or relative time", timeline_toggle, 0) \
    PANE(CONFIG, "config", "settings", config_pane, OVER_ALL) \
    SECTION("Program") \
    DO(COMMAND, "command", "a command, or a time", command_line_open, ASKS | OVER_REPORT) \
    DO(COPY, "copy", "copy name, or command", viewer_copy, OVER_STORED | OF_PAGE) \
    DO(REDRAW, "redraw", "repaint the screen", viewer_repaint, OVER_ALL | NEVER_WAITS) \
    PANE(HELP, "help", "this help", help_pane, OVER_ALL | NEVER_WAITS) \
    DO(QUIT, "quit", "close, or quit", viewer_quit, OVER_ALL) \
    DO(EXIT, "exit", "quit at once", viewer_quit, OVER_ALL) \
    SECTION("At a prompt") \
    LOCAL(ACCEPT, "accept", "accept", AT_PROMPT) \
    LOCAL(CANCEL, "cancel", "cancel", AT_PROMPT) \
    LOCAL(COMPLETE, "complete", "complete the word", AT_PROMPT) \
    LOCAL(TOGGLE_REGEX, "toggle-regex", "filter by regex", AT_PROMPT) \
    LOCAL(OLDER, "older", "an earlier entry", AT_PROMPT) \
    LOCAL(NEWER, "newer", "a later entry", AT_PROMPT) \
    LOCAL(CURSOR_LEFT, "cursor-left", "a character left", AT_PROMPT) \
    LOCAL(CURSOR_RIGHT, "cursor-right", "a character right", AT_PROMPT) \
    LOCAL(LINE_START, "line-start", "the start of the line", AT_PROMPT) \
    LOCAL(LINE_END, "line-end", "the end of the line", AT_PROMPT) \
    LOCAL(ERASE_BACK, "erase-back", "erase a character", AT_PROMPT) \
    LOCAL(ERASE_FORWARD, "erase-forward", "erase next character", AT_PROMPT) \
    LOCAL(ERASE_WORD, "erase-word", "erase a word", AT_PROMPT) \
    LOCAL(ERASE_LINE, "erase-line", "erase to the start", AT_PROMPT)
/* clang-format on */

#define ACTION_SKIP(...)
#define ACTION_CONSTANT(constant, ...) ACTION_##constant,
enum action {
    ACTION_NONE,
    ACTIONS(ACTION_SKIP, ACTION_CONSTANT, ACTION_CONSTANT, ACTION_CONSTANT) ACTION_COUNT
};

typedef void action_handler(struct viewer *viewer, enum action action);

#define ACTION_HANDLER(constant, name, help, handler, flags) action_handler handler;
#define ACTION_PANE(constant, name, help, own, flags) extern const struct pane own;
ACTIONS(ACTION_SKIP, ACTION_HANDLER, ACTION_PANE, ACTION_SKIP)

/* A section's title has no name. */
struct action_entry {
    enum action action;
    const char *name;
    const char *help;
    unsigned flags;
    action_handler *handler;
    const struct pane *pane;
};

/* In the order above. Ends with a zeroed entry. */
extern const struct action_entry action_entries[];

/* The entry of ACTION_NONE has no flags, no handler and no pane. */
const struct action_entry *action_entry_of(enum action action);
bool action_has(enum action action, unsigned flags); /* any of them */

/* In any case, and with _ for -. ACTION_COUNT where there is none of that name. */
enum action action_named(const char *name);
