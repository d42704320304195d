#include "list.h"

#include "layout.h"
#include "state.h"

struct table_view *list_table(const struct viewer *viewer)
{
    return pane_state(viewer, pane_at(viewer, PLACE_PANEL));
}

void list_release(void *state)
{
    table_view_free(state);
}

struct table_view *list_show(struct viewer *viewer, const struct pane *pane, struct result *result,
                             const char *title)
{
    if (result->rows_left_out)
        result_note(result, "%s left out; narrow the scope, or give --limit",
                    number_of((int64_t)result->rows_left_out, "more row").text);
    jumps_note(viewer);
    pane_open(viewer, pane);
    table_view_set(list_table(viewer), result, title);
    return list_table(viewer);
}

void list_draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    table_view_draw(list_table(viewer), canvas, focused);
}

int list_height(struct viewer *viewer, int width)
{
    return table_view_height(list_table(viewer), width, viewer->theme.ascii);
}

void list_visit(struct viewer *viewer, bool is_chosen)
{
    int row = table_view_row(list_table(viewer));
    if (row >= 0)
        pane_at(viewer, PLACE_PANEL)->visit(viewer, (size_t)row, is_chosen);
    else if (is_chosen)
        pane_close_top(viewer);
}

bool list_act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, layout_area(viewer, panel_slot(viewer)).height - 3);
    if (!rows && action != ACTION_DETAILS)
        return false;
    table_view_step(list_table(viewer), rows);
    list_visit(viewer, !rows);
    return true;
}

void list_point(struct viewer *viewer, struct pointer pointer)
{
    if (pointer.kind == POINTER_PRESS) {
        table_view_point(list_table(viewer), pointer.y);
        list_visit(viewer, false);
    }
}
