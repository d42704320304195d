/* All that a key can do. The enum, the names in keymaps and the help screen come from this list. */
#pragma once

#include <stdbool.h>

/* clang-format off */
#define ACTIONS(SECTION, X) \
    SECTION("Time") \
    X(PAN_LEFT,       "pan-left",       "move earlier") \
    X(PAN_RIGHT,      "pan-right",      "move later") \
    X(PAGE_LEFT,      "page-left",      "a page earlier") \
    X(PAGE_RIGHT,     "page-right",     "a page later") \
    X(NEXT_EVENT,     "next-event",     "the lane's next event") \
    X(PREVIOUS_EVENT, "previous-event", "and its previous one") \
    X(ZOOM_IN,        "zoom-in",        "zoom in at the cursor") \
    X(ZOOM_OUT,       "zoom-out",       "zoom out") \
    X(FIT_SELECTION,  "fit-selection",  "fit the selection") \
    X(FIT_ALL,        "fit-all",        "fit everything") \
    X(FOLLOW_LINK,    "follow-link",    "kernel to launch, back") \
    SECTION("Lanes and rows") \
    X(UP,             "up",             "the lane or row above") \
    X(DOWN,           "down",           "the lane or row below") \
    X(PAGE_UP,        "page-up",        "a page of rows up") \
    X(PAGE_DOWN,      "page-down",      "a page of rows down") \
    X(START,          "start",          "the start") \
    X(END,            "end",            "the end") \
    X(TOGGLE_FOLD,    "toggle-fold",    "fold or unfold") \
    X(FOLD,           "fold",           "tree: fold, or go up") \
    X(UNFOLD,         "unfold",         "tree: unfold, or go in") \
    X(DETAILS,        "details",        "details; choose a row") \
    SECTION("Filter") \
    X(FILTER,         "filter",         "filter by name") \
    X(NEXT_MATCH,     "next-match",     "the next match") \
    X(PREVIOUS_MATCH, "previous-match", "the previous match") \
    X(MIN_DURATION,   "min-duration",   "hide shorter events") \
    X(SEARCH,         "search",         "list what matches") \
    X(SAVE_FILTER,    "save-filter",    "name the filter") \
    X(FILTERS,        "filters",        "list named filters") \
    X(CLEAR,          "clear",          "stop, close, or clear") \
    SECTION("Iterations") \
    X(PREVIOUS_ITERATION, "previous-iteration", "the previous iteration") \
    X(NEXT_ITERATION, "next-iteration", "the next iteration") \
    X(SLOWEST,        "slowest",        "the slowest, then on") \
    X(ITERATIONS,     "iterations",     "list them") \
    SECTION("Answers") \
    X(WHY_IDLE,       "why-idle",       "why the GPU is idle") \
    X(NEXT_GAP,       "next-gap",       "largest gap, then on") \
    X(REPORTS,        "reports",        "choose a report") \
    X(KERNEL_REPORT,  "kernel-report",  "ncu report, or command") \
X(RANKS,          "ranks",          "heat map of ranks") \
X(SCHEMA,         "schema",         "the export's tables") \
    X(REVERSE,        "reverse",        "list: reverse the sort") \
    SECTION("From finding to fix") \
    X(FINDINGS,       "findings",       "diagnose; list findings") \
    X(PROPOSE,        "propose",        "propose a change") \
    X(COMPARE,        "compare",        "diff with the run after") \
    X(ACCEPT_CHANGE,  "accept-change",  "accept the change") \
    X(REJECT_CHANGE,  "reject-change",  "reject it") \
    X(REVIEW,         "review",         "the rounds so far") \
SECTION("Bookmarks") \
    X(BOOKMARK,       "bookmark",       "save a bookmark") \
    X(BOOKMARKS,      "bookmarks",      "list them") \
    X(PREVIOUS_BOOKMARK, "previous-bookmark", "the previous bookmark") \
    X(NEXT_BOOKMARK,  "next-bookmark",  "the next bookmark") \
    X(JUMP_BACK,      "jump-back",      "back from a jump") \
    X(RANGE_START,    "range-start",    "start a range") \
    X(RANGE_END,      "range-end",      "end the range") \
    X(NOTE,           "note",           "edit its note") \
    X(RENAME,         "rename",         "list: rename it") \
    X(REMOVE,         "remove",         "list: remove it") \
    X(UNDO,           "undo",           "undo the last change") \
    SECTION("Panes") \
    X(SWITCH_PANE,    "switch-pane",    "go to the other pane") \
    X(MAXIMISE,       "maximise",       "this pane alone") \
    X(TREE_MODE,      "tree-mode",      "merge; list: other rows") \
    X(SORT,           "sort",           "sort the tree or list") \
    X(FULL_NAMES,     "full-names",     "full demangled names") \
    X(TIME_MODE,      "time-mode",      "clock or relative time") \
    X(CONFIG,         "config",         "settings") \
    SECTION("Program") \
    X(COMMAND,        "command",        "a command, or a time") \
    X(COPY,           "copy",           "copy name, or command") \
    X(REDRAW,         "redraw",         "repaint the screen") \
    X(HELP,           "help",           "this help") \
    X(QUIT,           "quit",           "close, or quit") \
    X(EXIT,           "exit",           "quit at once") \
    SECTION("At a prompt") \
    X(ACCEPT,         "accept",         "accept") \
    X(CANCEL,         "cancel",         "cancel") \
    X(COMPLETE,       "complete",       "complete the word") \
    X(TOGGLE_REGEX,   "toggle-regex",   "filter by regex") \
    X(OLDER,          "older",          "an earlier entry") \
    X(NEWER,          "newer",          "a later entry") \
    X(CURSOR_LEFT,    "cursor-left",    "a character left") \
    X(CURSOR_RIGHT,   "cursor-right",   "a character right") \
    X(LINE_START,     "line-start",     "the start of the line") \
    X(LINE_END,       "line-end",       "the end of the line") \
    X(ERASE_BACK,     "erase-back",     "erase a character") \
    X(ERASE_FORWARD,  "erase-forward",  "erase the next one") \
    X(ERASE_WORD,     "erase-word",     "erase a word") \
    X(ERASE_LINE,     "erase-line",     "erase to the start")
/* clang-format on */

#define ACTION_SKIP(title)
#define ACTION_CONSTANT(constant, name, help) ACTION_##constant,
enum action { ACTION_NONE, ACTIONS(ACTION_SKIP, ACTION_CONSTANT) ACTION_COUNT };

/* A section's title has no name. */
struct action_entry {
    enum action action;
    const char *name;
    const char *help;
};

/* In the order above. Ends with a zeroed entry. */
extern const struct action_entry action_entries[];

static inline bool action_opens_prompt(enum action action)
{
    return action == ACTION_FILTER || action == ACTION_MIN_DURATION || action == ACTION_COMMAND ||
           action == ACTION_SEARCH || action == ACTION_BOOKMARK || action == ACTION_NOTE ||
           action == ACTION_SAVE_FILTER ||
           (action >= ACTION_PROPOSE && action <= ACTION_REJECT_CHANGE);
}

/* Whether it goes so far that jump-back should return from it. */
static inline bool action_jumps(enum action action)
{
    static const bool jumps[ACTION_COUNT] = {
        [ACTION_START] = true,          [ACTION_END] = true,
        [ACTION_FIT_ALL] = true,        [ACTION_FIT_SELECTION] = true,
        [ACTION_FOLLOW_LINK] = true,    [ACTION_NEXT_MATCH] = true,
        [ACTION_PREVIOUS_MATCH] = true, [ACTION_PREVIOUS_ITERATION] = true,
        [ACTION_NEXT_ITERATION] = true, [ACTION_SLOWEST] = true,
        [ACTION_NEXT_GAP] = true,       [ACTION_PREVIOUS_BOOKMARK] = true,
        [ACTION_NEXT_BOOKMARK] = true,
    };
    return jumps[action];
}

/* In any case, and with _ for -. ACTION_COUNT where there is none of that name. */
enum action action_named(const char *name);
