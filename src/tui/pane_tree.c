#include "iterations.h"
#include "layout.h"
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
    view_settle(&viewer->view);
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

struct tree_place tree_begin(struct viewer *viewer, uint32_t step)
{
    enum { MOST_NODES_AT_ONCE = 500000 };
    struct tree_form form = tree_form_of_step(TREE_BY_WEIGHT, viewer->iterations, step);
    size_t nodes = 0;
    form.by_step = viewer->iterations->all.count > 0;
    vec_each (profile, &viewer->trace->profiles)
        nodes += (*profile)->range_tree.event.count;
    if (step == NONE && nodes > MOST_NODES_AT_ONCE) {
        /* The rows in order show meanwhile. */
        rows_ask(viewer, (struct rows_wish){.scope = &viewer->scope, .form = form});
        return NO_PLACE;
    }
    if (!rows_set(viewer, &viewer->scope, form, ERROR_IGNORED))
        return NO_PLACE;
    return tree_view_heaviest(&viewer->tree);
}

void tree_open_to(struct viewer *viewer, struct tree_place end)
{
    layout_update(viewer);
    vec_each (is_open, &viewer->tree.is_open)
        *is_open &= end.node == NONE;
    tree_view_open_path(&viewer->tree, end, viewer->layout.areas[SLOT_TREE].height - 1);
    tree_hold_row(viewer);
}

/* An event that no step owns is only in the whole run. Between events, the tree stays as it is. */
void tree_catch_up(struct viewer *viewer)
{
    const struct held_row *held = pane_state(viewer, &tree_pane);
    struct tree_form form = viewer->tree.form;
    uint32_t step = tree_form_step(form, viewer->iterations);
    bool is_stale = span_exists(form.step) && step == NONE;
    if (!form.by_step || !rows_are_settled(viewer) || (held->is_held && !is_stale))
        return;
    uint32_t wanted = iteration_of_cursor(viewer);
    if (is_stale || (wanted != step && (wanted != NONE || viewer->view.cursor.event.profile)))
        rows_ask(viewer, (struct rows_wish){
                             .scope = &viewer->scope,
                             .form = tree_form_of_step(form.order, viewer->iterations, wanted)});
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    tree_view_draw(&viewer->tree, canvas, viewer->view.full_names, focused);
}

/* Moves the cursor to the row's event; for a heading, to where its first child starts. */
void tree_lead_cursor(struct viewer *viewer)
{
    const struct tree_view *tree = &viewer->tree;
    if (tree->current.node == NONE)
        return;
    struct tree_place place = tree->current;
    struct tree_row row = tree_row(tree_at(tree, place), place.node);
    uint32_t step = tree_form_step(tree->form, viewer->iterations);
    if (row.event.profile) {
        view_select(&viewer->view, row.event);
    } else if (row.kind == ROW_STEP && step != NONE) {
        iteration_go_to(viewer, (struct index_range){step, 1});
        viewer->tree.current = place;
    } else if (row.kind == ROW_NODE) {
        view_go_to_time(&viewer->view, MAX(row.start_ns, viewer->trace->captured.start_ns));
        viewer->view.cursor.event = NO_EVENT;
    }
    if (row.count > 1 && row.event.profile)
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
    tree_lead_cursor(viewer);
    return true;
}

void tree_act(struct viewer *viewer, enum action action)
{
    move(viewer, action);
}

/* From the cursor's step to the whole run, both merged; from there to the rows in order. */
static struct tree_form next_form(const struct viewer *viewer, struct tree_form form)
{
    enum tree_order merged = viewer->rows.merged_order ? viewer->rows.merged_order : TREE_BY_WEIGHT;
    if (form.order != TREE_IN_TIME)
        return (struct tree_form){span_exists(form.step) ? form.order : TREE_IN_TIME, false,
                                  SPAN_NONE};
    if (!viewer->iterations->all.count)
        return (struct tree_form){merged, false, SPAN_NONE};
    return tree_form_of_step(merged, viewer->iterations, iteration_of_cursor(viewer));
}

void tree_reorder(struct viewer *viewer, enum action action)
{
    struct tree_form form = rows_wanted_form(viewer);
    if (action == ACTION_TREE_MODE)
        form = next_form(viewer, form);
    else if (form.order == TREE_IN_TIME)
        form.order = TREE_BY_CPU;
    else
        form.order = form.order + 1 < TREE_ORDERS ? form.order + 1 : TREE_BY_FIRST;
    const struct scope *scope = rows_wanted_scope(viewer);
    rows_ask(viewer, (struct rows_wish){.scope = scope, .form = form, .before = scope});
    rows_catch_up(viewer);
    if (viewer->layout.areas[SLOT_TREE].height == 0 || pane_in(viewer, SLOT_TREE) != &tree_pane)
        viewer_say(viewer, "the tree, which is out of sight, is now %s",
                   form.order == TREE_IN_TIME ? "in order" : "merged");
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
    tree_lead_cursor(viewer);
}

const struct pane tree_pane = {
    .place = PLACE_TREE,
    .context = CONTEXT_TREE,
    .hints =
        (const struct hint[]){
            {ACTION_FOLD, ACTION_UNFOLD, "fold"},
            {ACTION_FIT_SELECTION, ACTION_NONE, "fit"},
            {ACTION_TREE_MODE, ACTION_NONE, "step, run, in order"},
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
