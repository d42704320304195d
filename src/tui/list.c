/* Panels that are a table. */
#include "panel.h"
#include "state.h"

void list_show(struct viewer *viewer, const struct pane *pane, struct result *result,
               const char *title)
{
    if (result->rows_left_out)
        result_note(result, "%s left out; narrow the scope, or give --limit",
                    number_of((int64_t)result->rows_left_out, "more row").text);
    jumps_note(viewer);
    pane_open(viewer, pane);
    table_view_set(&viewer->panes->table, result, title);
}

void list_draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    table_view_draw(&viewer->panes->table, canvas, focused);
}

int list_height(struct viewer *viewer, int width)
{
    return table_view_height(&viewer->panes->table, width, viewer->theme.ascii);
}

void list_visit(struct viewer *viewer, bool is_chosen)
{
    int row = table_view_row(&viewer->panes->table);
    if (row >= 0)
        pane_at(viewer, PLACE_PANEL)->visit(viewer, (size_t)row, is_chosen);
    else if (is_chosen)
        pane_close_top(viewer);
}

bool list_act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, viewer->layout.areas[viewer->panes->panel_slot].height - 3);
    if (!rows && action != ACTION_DETAILS)
        return false;
    table_view_step(&viewer->panes->table, rows);
    list_visit(viewer, !rows);
    return true;
}

bool list_sort(struct table_view *table, enum action action)
{
    if (action == ACTION_SORT)
        table_view_sort_by_next(table);
    else if (action == ACTION_REVERSE)
        table_view_reverse(table);
    return action == ACTION_SORT || action == ACTION_REVERSE;
}

void list_point(struct viewer *viewer, struct pointer pointer)
{
    if (pointer.kind == POINTER_PRESS) {
        table_view_point(&viewer->panes->table, pointer.y);
        list_visit(viewer, false);
    }
}
