/* What the cursor selects, and how it goes from one event to another. */
#include "analysis/details.h"
#include "trace/operators.h"
#include "view/sampler.h"
#include "view/view.h"

static struct band cursor_band(const struct view *view)
{
    return lanes_band(&view->lanes, view->cursor.spot, view->viewport.window);
}

static bool is_open_head(const struct view *view)
{
    uint32_t lane = view->cursor.spot.lane;
    return view->lanes.all.at[lane].end && lanes_is_open(&view->lanes, lane, NONE);
}

void view_pick(struct view *view)
{
    struct cursor *cursor = &view->cursor;
    cursor->event = NO_EVENT;
    if (cursor->spot.lane == NONE || is_open_head(view))
        return;
    struct band band = cursor_band(view);
    struct segment segment = band_sample_column(&band, view_cursor_column(view), true);
    cursor->event = segment.event;
    cursor->span = segment.span;
}

void view_settle(struct view *view)
{
    struct cursor *cursor = &view->cursor;
    if (cursor->event.profile || cursor->spot.lane == NONE || is_open_head(view))
        return;
    struct band band = cursor_band(view);
    struct segment segment =
        band_sample_column(&band, (struct span){cursor->time_ns, cursor->time_ns + 1}, true);
    cursor->event = segment.event;
    cursor->span = segment.span;
}

/* To the slice's start; but one that began before the captured work is met where that begins. */
static void land_on(struct view *view, struct spot spot, struct event event, struct span span)
{
    int64_t captured_ns = view->selection->trace->captured.start_ns;
    view->cursor.spot = spot;
    view->cursor.event = event;
    view->cursor.span = span;
    view_go_to_time(view,
                    span.end_ns > captured_ns ? MAX(span.start_ns, captured_ns) : span.start_ns);

    /* Something short at the window's very edge would show nothing of what follows it. */
    struct viewport *viewport = &view->viewport;
    if (viewport_column_of(viewport, view->cursor.time_ns) >=
            viewport->columns - viewport->columns / 16 &&
        viewport->window.end_ns <= view->selection->trace->captured.end_ns)
        viewport_centre(viewport, view->cursor.time_ns);
}

void view_select(struct view *view, struct event event)
{
    land_on(view, lanes_home_of(&view->lanes, event), event, event_span(event));
}

/* Whether the slice comes after the cursor, by start and then by event. */
static bool is_after(const struct cursor *cursor, struct event event, struct span span,
                     bool or_same)
{
    if (!cursor->event.profile)
        return span.start_ns >= cursor->time_ns;
    if (span.start_ns != cursor->span.start_ns)
        return span.start_ns > cursor->span.start_ns;
    return event.id > cursor->event.id || (or_same && event.id == cursor->event.id);
}

bool view_step_event(struct view *view, bool forward)
{
    const struct cursor *cursor = &view->cursor;
    if (cursor->spot.lane == NONE)
        return false;
    struct band band = cursor_band(view);
    struct cursor best = {.event = NO_EVENT};
    for (uint32_t i = 0; i < band.tracks.count; i++) {
        struct track track = band_track(&band, i, true);
        uint32_t at =
            track_seek(&track, cursor->event.profile ? cursor->span.start_ns : cursor->time_ns);
        while (at < track.end &&
               !is_after(cursor, band_event(&band, &track, at), track_span(&track, at), !forward))
            at++;
        uint32_t slice = forward ? track_next(&track, at) : track_previous(&track, at);
        if (slice == NONE)
            continue;
        struct event event = band_event(&band, &track, slice);
        if (!best.event.profile ||
            is_after(&best, event, track_span(&track, slice), false) != forward)
            best = (struct cursor){.event = event, .span = track_span(&track, slice)};
    }
    if (best.event.profile && is_open_head(view))
        view_select(view, best.event);
    else if (best.event.profile)
        land_on(view, cursor->spot, best.event, best.span);
    return best.event.profile != NULL;
}

bool view_select_in_scope(struct view *view, struct event event)
{
    bool in_scope = lanes_is_in_scope(&view->lanes, lanes_home_of(&view->lanes, event).lane);
    if (in_scope)
        view_select(view, event);
    return in_scope;
}

static const char *follow_range(struct view *view, struct event range)
{
    if (view->lanes.all.at[view->cursor.spot.lane].kind == LANE_PROJECTED) {
        view_select(view, range);
        return NULL;
    }
    struct event counterpart = operator_counterpart(range);
    if (counterpart.profile)
        return view_select_in_scope(view, counterpart) ? NULL : "its thread is not shown";
    struct projected projected = details_projection(range);
    if (!projected.first.profile)
        return "this range launched no GPU work";
    if (!view_select_in_scope(view, projected.first))
        return "its work is on a GPU that is not shown";
    if (projected.track != NONE && !view->lanes.hidden[LANE_PROJECTED]) {
        uint32_t lane =
            lanes_find(&view->lanes, LANE_PROJECTED, range.profile->file_index, projected.gpu);
        land_on(view, (struct spot){lane, projected.track}, range, projected.span);
    }
    return NULL;
}

const char *view_follow_link(struct view *view)
{
    struct event event = view->cursor.event;
    struct gap gap;
    if (!event.profile && view_gap(view, &gap) && gap_launch(&gap).profile)
        return view_select_in_scope(view, gap_launch(&gap)) ? NULL : "its thread is not shown";
    if (!event.profile)
        return "nothing is under the cursor";
    if (event_kind(event) == EVENT_RANGE)
        return follow_range(view, event);
    struct event other = event_link(event);
    if (!other.profile)
        return event_is_gpu_work(event) ? "its launch call is not in this file"
                                        : "this launched no GPU work";
    /* A graph's launch leads back to the kernel that it was reached from. */
    if (view->link_origin.profile && event_equals(event_link(view->link_origin), event))
        other = view->link_origin;
    view->link_origin = event_is_gpu_work(event) ? event : NO_EVENT;
    return view_select_in_scope(view, other) ? NULL : "its work is on a GPU that is not shown";
}

uint32_t view_thread(const struct view *view)
{
    const struct lane *head =
        &view->lanes.all.at[lanes_head_of(&view->lanes, view->cursor.spot.lane)];
    const struct profile *profile = lane_subset(&view->lanes, head)->profile;
    if (head->kind == LANE_THREAD)
        return head->owner;
    struct track track = profile_union(profile, head->owner, UNION_ALL);
    uint32_t next = track_seek(&track, view->cursor.time_ns);
    return event_thread((struct event){profile, track.slices->item.at[MIN(next, track.end - 1)]});
}

struct event view_context(const struct view *view)
{
    const struct cursor *cursor = &view->cursor;
    if (cursor->event.profile || cursor->spot.lane == NONE)
        return cursor->event;
    const struct profile *profile =
        lane_subset(&view->lanes, &view->lanes.all.at[cursor->spot.lane])->profile;
    uint32_t thread = view_thread(view);
    struct span moment = {cursor->time_ns, cursor->time_ns};
    struct event range = NO_EVENT;
    for (; thread != NONE && !range.profile; thread = profile->threads.at[thread].main_thread)
        range = range_tree_range_around(profile, thread, moment);
    return range;
}
