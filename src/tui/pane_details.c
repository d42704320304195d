/* All that is known of the selection. It follows the cursor, which the other pane moves. */
#include "viewer.h"

static vec_details details_at_cursor(const struct viewer *viewer)
{
    vec_details details = {0};
    struct event event = view_context(&viewer->view);
    if (event.profile) {
        details_of(&details, viewer->trace, event);
        kernels_add_detail(viewer, &details, event);
    }
    return details;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct event event = view_context(&viewer->view);
    struct buffer name = {0};
    if (event.profile)
        event_add_shown_name(&name, event, false);
    details_draw(viewer, canvas, focused, "details", name.at);
    buffer_free(&name);
}

const struct pane details_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_NEXT_EVENT, ACTION_NONE, "next"},
            {ACTION_FOLLOW_LINK, ACTION_NONE, "link"},
            {ACTION_COPY, ACTION_NONE, "copy name"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .draw = draw,
    DETAILS_OPERATIONS(details_at_cursor),
};
