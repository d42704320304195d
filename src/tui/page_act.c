#include "page_act.h"
#include "command/registry.h"
#include "commands.h"
#include "state.h"
#include "timeline.h"

enum { MOST_ACTIONS = 64, SHOW_DETAILS = 1, SHOW_TREE };

static bool take_actions(struct viewer *viewer, struct error *error)
{
    int count = 0;
    vec_each (argument, &viewer->request->arguments) {
        if (strcmp(argument->parameter->name, "action") != 0)
            continue;
        enum action action = action_named(argument->trimmed);
        if (action == ACTION_COUNT || !action_has(action, OF_PAGE) || ++count > MOST_ACTIONS)
            return error_usage(error,
                               "--action takes up to %d of those that only move, and not '%s'",
                               MOST_ACTIONS, argument->text);
        if (pane_cover(viewer) && action != ACTION_FOLLOW_LINK)
            pane_close(viewer, pane_cover(viewer));
        if (pane_at(viewer, PLACE_PANEL))
            pane_close(viewer, pane_at(viewer, PLACE_PANEL));
        buffer_cut(&viewer->message.text, 0);
        viewer_act(viewer, action);
        viewer_catch_up(viewer);
    }
    return true;
}

static bool act(struct viewer *viewer, struct result *result, struct error *error)
{
    const struct request *request = viewer->request;
    int64_t shown = request_integer(request, "show", 0);
    bool leads = request_find(request, "lead") != NULL;
    if (viewer->view.cursor.spot.lane == NONE)
        return error_usage(error, "the timeline has no lane in scope");
    if (!page_take_place(viewer, error) || (leads && !page_take_tree(viewer, error)))
        return false;
    if (leads) {
        tree_lead_cursor(viewer);
        page_show_selection(viewer);
    }
    if (!take_actions(viewer, error) || (shown == SHOW_TREE && !page_take_tree(viewer, error)))
        return false;
    view_settle(&viewer->view);
    if (request_find(request, "save") &&
        !bookmarks_save_here(viewer, request_text(request, "save", ""),
                             request_text(request, "note", ""), error))
        return false;
    page_add_place(result, viewer);
    if (shown == SHOW_DETAILS)
        page_add_details(result, viewer);
    else if (shown == SHOW_TREE)
        page_add_tree(result, viewer);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct display display = {160, 60, 256, .is_page = true};
    struct keymap keymap = {0};
    struct viewer viewer;
    bool is_open = keymap_load(&keymap, "default", error) && request_open(request, error) &&
                   viewer_init(&viewer, request, &keymap, display, error);
    bool is_done = is_open && act(&viewer, result, error);
    if (is_open)
        viewer_free(&viewer);
    keymap_free(&keymap);
    return is_done;
}

#define NUMBER(name, text)                                               \
    {                                                                    \
        name, PARAMETER_INTEGER, "N", .help = (text), .most = UINT32_MAX \
    }

static const struct parameter parameters[] = {
    {"window", PARAMETER_SPAN, "START END", .help = "the time in view"},
    {"cursor", PARAMETER_TIME, "TIME", .help = "where the cursor is"},
    NUMBER("row", "the cursor's row, from lanes"),
    NUMBER("id", "the selected event"),
    NUMBER("file", "that event's profile"),
    {"range", PARAMETER_SPAN, "START END", .help = "the marked range"},
    {"visit", PARAMETER_SPAN, "START END", .help = "go to this time, or to the event of --id"},
    NUMBER("on-gpu", "visit this GPU of the file, by its index"),
    NUMBER("on-thread", "visit this thread of the file, by its index"),
    {"finding", PARAMETER_TEXT, "ID", .help = "go to this finding's worst case"},
    {"action", PARAMETER_TEXT, "NAME", .help = "then take this action", .repeats = true},
    {"tree", PARAMETER_CHOICE, .choices = CHOICES("step", "run", "order"),
     .help = "the tree's form"},
    {"open", PARAMETER_TEXT, "NODE", .help = "unfold this row of the tree", .repeats = true},
    {"closed", PARAMETER_TEXT, "NODE", .help = "fold this one", .repeats = true},
    {"node", PARAMETER_TEXT, "NODE", .help = "make this row the current one"},
    {"lead", PARAMETER_FLAG, .help = "go to the tree's current row"},
    {"save", PARAMETER_TEXT, "NAME", .help = "bookmark the place; '' picks a name"},
    {"note", PARAMETER_TEXT, "TEXT", .help = "that bookmark's note"},
    {"show", PARAMETER_CHOICE, .choices = CHOICES("place", "details", "tree"),
     .help = "what the rows are"},
    {0},
};

const struct command page_act_command = {
    .name = "page act",
    .summary = "take the viewer's actions from a place, and give the new one",
    .hidden_from = ONLY_FOR_PAGE,
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_PATHS,
    .parameters = parameters,
    .run = run,
};
