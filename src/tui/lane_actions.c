/* The keys that pin, hide and move lanes, and that show those which have no row. */
#include "viewer.h"

static void toggle_wish(struct viewer *viewer, enum lane_wish wish)
{
    struct lanes *lanes = &viewer->view.lanes;
    uint32_t lane = view_toggle_wish(&viewer->view, wish);
    if (lane == NONE) {
        viewer_warn(viewer,
                    wish == WISH_HIDDEN ? "the last lane cannot be hidden" : "there is no lane");
        return;
    }
    struct buffer name = {0};
    lanes_add_name(&name, lanes, lane);
    if (lanes->all.at[lane].wish == WISH_NONE)
        viewer_say(viewer, "%s is no longer %s", name.at,
                   wish == WISH_PINNED ? "pinned" : "hidden");
    else if (wish == WISH_PINNED)
        viewer_say(viewer, "%s is pinned to the top; %s again frees it", name.at,
                   viewer_key_for(viewer, ACTION_PIN_LANE).text);
    else
        viewer_say(viewer, "%s is hidden; %s shows all lanes, and %s there brings it back", name.at,
                   viewer_key_for(viewer, ACTION_ALL_LANES).text,
                   viewer_key_for(viewer, ACTION_HIDE_LANE).text);
    buffer_free(&name);
}

void lanes_act(struct viewer *viewer, enum action action)
{
    struct lanes *lanes = &viewer->view.lanes;
    if (action == ACTION_PIN_LANE || action == ACTION_HIDE_LANE) {
        toggle_wish(viewer, action == ACTION_PIN_LANE ? WISH_PINNED : WISH_HIDDEN);
    } else if (action == ACTION_ALL_LANES) {
        lanes->shows_all = !lanes->shows_all;
        viewer_say(viewer, lanes->shows_all ? "all lanes, also the quiet and the hidden (×) ones"
                                            : "the lanes that have something in the window");
    } else if (!view_move_lane(&viewer->view, action == ACTION_LANE_DOWN)) {
        viewer_warn(viewer, "this lane can go no further %s",
                    action == ACTION_LANE_DOWN ? "down" : "up");
    }
}
