#include "rows.h"
#include "timeline.h"

struct held_row {
    bool is_held;
    struct cursor cursor;
};

void tree_follow_cursor(struct viewer *viewer)
{
    tree_view_reveal(&viewer->tree, view_context(&viewer->view));
}

void tree_hold_row(struct viewer *viewer)
{
    *(struct held_row *)pane_state(viewer, &tree_pane) =
        (struct held_row){true, viewer->view.cursor};
}

static void on_cursor(struct viewer *viewer, const struct pane *pane)
{
    struct held_row *held = pane_state(viewer, pane);
    held->is_held = held->is_held && cursor_equals(&held->cursor, &viewer->view.cursor);
    if (!held->is_held)
        tree_follow_cursor(viewer);
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    tree_view_draw(&viewer->tree, canvas, viewer->view.full_names, focused);
}

/* Moves the cursor to the row's event; for a heading, to where its first child starts. */
static void lead_cursor(struct viewer *viewer)
{
    const struct tree_view *tree = &viewer->tree;
    if (tree->current.node == NONE)
        return;
    struct tree_row row = tree_row(&tree->trees.at[tree->current.file_index], tree->current.node);
    if (row.event.profile) {
        view_select(&viewer->view, row.event);
    } else {
        view_go_to_time(&viewer->view, MAX(row.start_ns, viewer->trace->captured.start_ns));
        viewer->view.cursor.event = NO_EVENT;
    }
    if (row.count > 1)
        viewer_say(viewer, "the timeline shows the longest of %s", number_count(row.count).text);
    tree_hold_row(viewer);
}

static bool move(struct viewer *viewer, enum action action)
{
    struct tree_view *tree = &viewer->tree;
    int rows = viewer_rows_for(action, viewer->layout.areas[SLOT_TREE].height - 2);
    if (action == ACTION_START || action == ACTION_END)
        tree_view_go_to_end(tree, action == ACTION_END);
    else if (rows)
        tree_view_step(tree, rows);
    else if (action == ACTION_FOLD)
        tree_view_fold(tree);
    else if (action == ACTION_UNFOLD)
        tree_view_unfold(tree);
    else if (action == ACTION_TOGGLE_FOLD)
        tree_view_toggle(tree);
    else
        return false;
    lead_cursor(viewer);
    return true;
}

void tree_act(struct viewer *viewer, enum action action)
{
    move(viewer, action);
}

void tree_reorder(struct viewer *viewer, enum action action)
{
    enum tree_order order = viewer->tree.order;
    if (action == ACTION_TREE_MODE)
        order =
            order == TREE_IN_TIME ? MAX(viewer->rows.merged_order, TREE_BY_FIRST) : TREE_IN_TIME;
    else if (order == TREE_IN_TIME)
        order = TREE_BY_CPU;
    else
        order = order + 1 < TREE_ORDERS ? order + 1 : TREE_BY_FIRST;
    const struct scope *scope = rows_wanted_scope(viewer);
    rows_ask(viewer, (struct rows_wish){.scope = scope, .order = order, .before = scope});
    rows_catch_up(viewer);
    if (viewer->layout.areas[SLOT_TREE].height == 0 || pane_in(viewer, SLOT_TREE) != &tree_pane)
        viewer_say(viewer, "the tree, which is out of sight, is now %s",
                   rows_wanted_order(viewer) == TREE_IN_TIME ? "in order" : "merged");
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    struct tree_view *tree = &viewer->tree;
    struct tree_place before = tree->current;
    if (pointer.kind != POINTER_PRESS || pointer.y < 1)
        return;
    tree_view_go_to_row(tree, pointer.y - 1);
    if (before.file_index == tree->current.file_index && before.node == tree->current.node)
        tree_view_toggle(tree);
    lead_cursor(viewer);
}

const struct pane tree_pane = {
    .place = PLACE_TREE,
    .context = CONTEXT_TREE,
    .hints =
        (const struct hint[]){
            {ACTION_FOLD, ACTION_UNFOLD, "fold"},
            {ACTION_FIT_SELECTION, ACTION_NONE, "fit"},
            {ACTION_TREE_MODE, ACTION_NONE, "merge"},
            {ACTION_SORT, ACTION_NONE, "sort"},
            {ACTION_DETAILS, ACTION_NONE, "details"},
            {ACTION_SWITCH_PANE, ACTION_NONE, "timeline"},
            {ACTION_FILTER, ACTION_NONE, "filter"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_FOLLOW_LINK, ACTION_NONE, "link"},
            {ACTION_HELP, ACTION_NONE, "help"},
            {0},
        },
    .state_size = sizeof(struct held_row),
    .draw = draw,
    .act = move,
    .point = point,
    .on[CHANGE_CURSOR] = on_cursor,
};
