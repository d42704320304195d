/* A command's result as a list. Where its rows are events or times, the cursor goes with them. */
#include "viewer.h"

void results_show(struct viewer *viewer, const struct pane *pane, struct result *result,
                  const char *title)
{
    if (result->rows_left_out)
        result_note(result, "%s left out; narrow the scope, or give --limit",
                    number_of((int64_t)result->rows_left_out, "more row").text);
    state_note_jump(viewer);
    table_view_set(&viewer->results, result, title);
    viewer_open_panel(viewer, pane, SLOT_TREE);
    viewer->focus = SLOT_TREE;
}

void list_draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    table_view_draw(&viewer->results, canvas, focused);
}

int list_height(struct viewer *viewer, int width)
{
    return table_view_height(&viewer->results, width, viewer->theme.ascii);
}

void list_visit(struct viewer *viewer, bool is_chosen)
{
    int row = table_view_row(&viewer->results);
    if (row >= 0)
        viewer->panel->visit(viewer, (size_t)row, is_chosen);
    else if (is_chosen)
        viewer_close(viewer);
}

bool list_act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, viewer->areas[SLOT_TREE].height - 3);
    if (!rows && action != ACTION_DETAILS)
        return false;
    table_view_step(&viewer->results, rows);
    list_visit(viewer, !rows);
    return true;
}

void list_point(struct viewer *viewer, struct pointer pointer)
{
    if (pointer.kind == POINTER_PRESS) {
        table_view_point(&viewer->results, pointer.y);
        list_visit(viewer, false);
    }
}

/* A row that is a stretch of time is shown whole once it is chosen. */
static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    const struct result *result = &viewer->results.result;
    struct view *view = &viewer->view;
    if (result->places.count) {
        struct place place = result->places.at[row];
        struct event event = event_in(viewer->trace->profiles.at[place.file_index], place.event);
        if (place.gpu != NONE) {
            view_go_to_stretch(view, place.file_index, place.gpu, place.span, is_chosen);
        } else if (!event.profile || !view_select_in_scope(view, event)) {
            view_go_to_time(view, place.span.start_ns);
            view_pick(view);
        }
    }
    if (is_chosen)
        viewer_close(viewer);
}

bool list_act_on_rows(struct viewer *viewer, enum action action)
{
    if (action == ACTION_TREE_MODE) {
        listing_next_variant(viewer);
    } else if (action == ACTION_SORT) {
        table_view_sort_by_next(&viewer->results);
    } else if (action == ACTION_REVERSE) {
        table_view_reverse(&viewer->results);
    } else {
        return list_act(viewer, action);
    }
    return true;
}

const struct pane results_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_SORT, ACTION_REVERSE, "sort"},
            {ACTION_TREE_MODE, ACTION_NONE, "other rows"},
            {ACTION_REPORTS, ACTION_NONE, "reports"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_FIT_SELECTION, ACTION_NONE, "fit"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    LIST_OPERATIONS(list_act_on_rows),
    .visit = visit,
};
