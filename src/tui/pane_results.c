/* A command's result as a list. Where its rows are events or times, the cursor goes with them. */
#include "listing.h"

/* A row that is a stretch of time is shown whole once it is chosen. */
static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    const struct result *result = &viewer->panes->table.result;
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
        pane_close(viewer, &results_pane);
}

const struct pane results_pane = {
    LIST_PANEL,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_SORT, ACTION_REVERSE, "sort"},
            {ACTION_TREE_MODE, ACTION_NONE, "other rows"},
            {ACTION_REPORTS, ACTION_NONE, "reports"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_FIT_SELECTION, ACTION_NONE, "fit"},
            HINTS_TO_CLOSE,
        },
    .state_size = sizeof(struct listing),
    .release = listing_free,
    .act = listing_act,
    .visit = visit,
};
