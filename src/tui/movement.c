/* The actions that move a view's window and its cursor. */
#include "timeline.h"

enum { COLUMNS_PER_STEP = 50 };

static const double zoom_step = 2;

/* The selection; or the gap or the range that the cursor is in. False where there is none. */
static bool fit_cursor(struct view *view)
{
    struct gap gap;
    if (view->cursor.event.profile)
        view_fit(view, view->cursor.span);
    else if (view_is_in_gap(view, &gap))
        view_fit(view, gap.whole);
    else if (view_context(view).profile)
        view_fit(view, event_span(view_context(view)));
    else
        return false;
    return true;
}

static void go_to_end(struct view *view, bool last)
{
    struct span captured = view->selection->trace->captured;
    int64_t length_ns = span_length(view->viewport.window);
    if (!span_exists(captured))
        return;
    view_show(view, last ? (struct span){captured.end_ns + 1 - length_ns, captured.end_ns + 1}
                         : (struct span){captured.start_ns, captured.start_ns + length_ns});
    view_go_to_time(view, last ? captured.end_ns : captured.start_ns);
    view_pick(view);
}

static bool move(struct view *view, enum action action)
{
    int columns = view->viewport.columns;
    int step = MAX(columns / COLUMNS_PER_STEP, 1);
    int page = MAX(columns * 3 / 4, 1);
    switch (action) {
    case ACTION_PAN_LEFT:
    case ACTION_PAN_RIGHT:
        view_step_columns(view, action == ACTION_PAN_LEFT ? -step : step);
        return true;
    case ACTION_PAGE_LEFT:
    case ACTION_PAGE_RIGHT:
        view_pan(view, action == ACTION_PAGE_LEFT ? -page : page);
        return true;
    case ACTION_START:
    case ACTION_END:
        go_to_end(view, action == ACTION_END);
        return true;
    case ACTION_UP:
    case ACTION_DOWN:
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        view_step_rows(view, viewer_rows_for(action, view->height - 1));
        return true;
    default:
        return false;
    }
}

bool movement_act(struct view *view, enum action action, const char **problem)
{
    *problem = NULL;
    switch (action) {
    case ACTION_NEXT_EVENT:
    case ACTION_PREVIOUS_EVENT:
        if (!view_step_event(view, action == ACTION_NEXT_EVENT))
            *problem = action == ACTION_NEXT_EVENT ? "nothing later in this lane"
                                                   : "nothing earlier in this lane";
        break;
    case ACTION_ZOOM_IN:
    case ACTION_ZOOM_OUT:
        view_zoom(view, action == ACTION_ZOOM_IN ? 1 / zoom_step : zoom_step);
        break;
    case ACTION_FIT_SELECTION:
        if (!fit_cursor(view))
            *problem = "nothing is under the cursor";
        break;
    case ACTION_FIT_ALL:
        view_fit_all(view);
        break;
    case ACTION_FOLLOW_LINK:
        *problem = view_follow_link(view);
        break;
    case ACTION_TOGGLE_FOLD:
        view_toggle_fold(view);
        break;
    default:
        return move(view, action);
    }
    return true;
}
