#include "view/follow.h"

#include "analysis/details.h"

static bool gathers(const struct lanes *lanes, uint32_t lane, uint32_t home, struct event event)
{
    const struct lane *own = &lanes->all.at[lane];
    if (lanes_head_of(lanes, lane) != lanes_head_of(lanes, home))
        return false;
    if (own->kind == LANE_COPIES)
        return event_kind(event) == EVENT_COPY;
    return lane_is_head(own) && !lanes_is_open(lanes, lane, NONE);
}

struct cursor view_cursor_on(const struct view *view, struct event event)
{
    const struct lanes *lanes = &view->lanes;
    struct spot now = view->cursor.spot;
    struct cursor cursor = {
        .spot = lanes_home_of(lanes, event), .event = event, .span = event_span(event)};
    if (now.lane != NONE && gathers(lanes, now.lane, cursor.spot.lane, event)) {
        cursor.spot = now;
    } else if (now.lane != NONE && lanes->all.at[now.lane].kind == LANE_PROJECTED &&
               event_kind(event) == EVENT_RANGE) {
        struct projected projected = details_projection(event);
        uint32_t lane = NONE;
        if (projected.track != NONE)
            lane = lanes_find(lanes, LANE_PROJECTED, event.profile->file_index, projected.gpu);
        if (lane != NONE && lanes_is_in_scope(lanes, lane)) {
            cursor.spot = (struct spot){lane, projected.track};
            cursor.span = projected.span;
        }
    }
    cursor.time_ns = cursor.span.start_ns;
    return cursor;
}

void view_place(struct view *view, struct cursor cursor, int64_t start_ns)
{
    struct viewport *viewport = &view->viewport;
    viewport_show(viewport, (struct span){start_ns, start_ns + span_length(viewport->window)});
    view->cursor = cursor;
    view_go_to_time(view, cursor.time_ns);
}
