/* A command's result. Where its rows are events or times, moving through them moves the cursor. */
#include "viewer.h"

static void lead_cursor(struct viewer *viewer)
{
    const struct result *result = &viewer->results.result;
    int row = table_view_row(&viewer->results);
    if (row < 0 || !result->places.count)
        return;
    struct place place = result->places.at[row];
    struct event event = event_in(viewer->trace->profiles.at[place.rank], place.event);
    if (event.profile &&
        lanes_is_in_scope(&viewer->view.lanes, lanes_home_of(&viewer->view.lanes, event).lane)) {
        view_select(&viewer->view, event);
    } else {
        view_go_to_time(&viewer->view, place.span.start_ns);
        view_pick(&viewer->view);
    }
}

void results_show(struct viewer *viewer, struct result *result, const char *title)
{
    if (result->rows_left_out)
        result_note(result, "%s left out; narrow the scope, or give --limit",
                    number_of((int64_t)result->rows_left_out, "more row").text);
    table_view_set(&viewer->results, result, title);
    viewer_open_panel(viewer, &results_pane, SLOT_TREE);
    viewer->focus = SLOT_TREE;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    table_view_draw(&viewer->results, canvas, focused);
}

static int height(const struct viewer *viewer, int width)
{
    (void)width;
    return table_view_height(&viewer->results);
}

static bool act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, viewer->areas[SLOT_TREE].height - 3);
    if (!rows && action != ACTION_DETAILS)
        return false;
    table_view_step(&viewer->results, rows);
    lead_cursor(viewer);
    if (action == ACTION_DETAILS)
        viewer_close(viewer);
    return true;
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    if (pointer.kind == POINTER_PRESS) {
        table_view_point(&viewer->results, pointer.y);
        lead_cursor(viewer);
    }
}

const struct pane results_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "move"},
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_FIT_SELECTION, ACTION_NONE, "fit"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .draw = draw,
    .act = act,
    .point = point,
    .height = height,
};
