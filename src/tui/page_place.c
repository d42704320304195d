#include "analysis/details.h"
#include "findings.h"
#include "iterations.h"
#include "links.h"
#include "page_act.h"
#include "request/call.h"
#include "state.h"
#include "timeline.h"

/* An event is shown with this much around it, unless it is already wide enough to be seen. */
enum { CONTEXT_LENGTHS = 3, NARROWEST_PARTS = 150 };

static void show_event(struct view *view, struct event event)
{
    struct span span = event_span(event);
    struct span window = view->viewport.window;
    if (event_kind(event) == EVENT_RANGE && details_projection(event).first.profile)
        view_fit(view, span_union(span, details_projection(event).span));
    else if (span_length(span) >= span_length(window) / 2)
        view_fit(view, span);
    else if (span_length(span) && span_length(span) < span_length(window) / NARROWEST_PARTS)
        view_show(view, (struct span){span.start_ns - CONTEXT_LENGTHS * span_length(span),
                                      span.end_ns + CONTEXT_LENGTHS * span_length(span)});
    view_select_in_scope(view, event);
}

/* To what a row of some table stands for. */
static void visit(struct viewer *viewer, const struct profile *profile, struct event event,
                  struct span span)
{
    struct view *view = &viewer->view;
    size_t gpu = (size_t)request_integer(viewer->request, "on-gpu", INT32_MAX);
    size_t thread = (size_t)request_integer(viewer->request, "on-thread", INT32_MAX);
    if (gpu < profile->gpus.count) {
        view_go_to_stretch(view, profile->file_index, (uint32_t)gpu, span, true);
        if (event.profile)
            view_select_in_scope(view, event);
    } else if (event.profile) {
        show_event(view, event);
    } else if (thread < profile->threads.count) {
        view_go_to_thread(view, profile->file_index, (uint32_t)thread, span.start_ns);
    } else {
        if (span_length(span))
            view_fit(view, span);
        view_go_to_time(view, span.start_ns);
        view->cursor.event = NO_EVENT;
    }
}

static void put_cursor(struct viewer *viewer, struct event event)
{
    struct view *view = &viewer->view;
    vec_spots spots = lanes_every_spot(&view->lanes);
    size_t row = (size_t)request_integer(viewer->request, "row", INT32_MAX);
    if (event.profile)
        view_select_in_scope(view, event);
    if (row < spots.count && lanes_is_in_scope(&view->lanes, spots.at[row].lane))
        view->cursor.spot = spots.at[row];
    if (event.profile && event_kind(event) == EVENT_RANGE &&
        view->lanes.all.at[view->cursor.spot.lane].kind == LANE_PROJECTED &&
        details_projection(event).first.profile)
        view->cursor.span = details_projection(event).span;
    if (request_find(viewer->request, "cursor"))
        view_go_to_time(view, request_integer(viewer->request, "cursor", 0));
    vec_free(&spots);
}

static bool go_to_finding(struct viewer *viewer, const char *id, struct error *error)
{
    document_each (finding, tuning_findings(&viewer->rounds)) {
        if (!strcmp(document_get_text(finding, "id", ""), id)) {
            findings_go_to(viewer, finding, true);
            return true;
        }
    }
    return error_usage(error, "the session has no finding '%s'", id);
}

bool page_take_place(struct viewer *viewer, struct error *error)
{
    const struct request *request = viewer->request;
    const struct argument *window = request_find(request, "window");
    const struct argument *range = request_find(request, "range");
    const struct argument *target = request_find(request, "visit");
    size_t file = (size_t)request_integer(request, "file", 0);
    int64_t id = request_integer(request, "id", -1);
    if (file >= viewer->trace->profiles.count)
        return error_usage(error, "--file: there is no file %zu; the first is 0", file);
    const struct profile *profile = viewer->trace->profiles.at[file];
    if (id >= (int64_t)profile->events.item.count)
        return error_usage(error, "--id must be an event's number, from lanes or branches");
    struct event event = event_in(profile, id < 0 ? NONE : (uint32_t)id);
    if (!window && !target && id < 0 && !request_find(request, "cursor"))
        state_begin_anew(viewer);
    else
        put_cursor(viewer, target ? NO_EVENT : event);
    if (window)
        view_show(&viewer->view, window->span);
    if (range)
        timeline_set_range(viewer, range->span);
    if (target)
        visit(viewer, profile, event, target->span);
    return !request_find(request, "finding") ||
           go_to_finding(viewer, request_text(request, "finding", ""), error);
}

void page_show_selection(struct viewer *viewer)
{
    if (viewer->view.cursor.event.profile)
        show_event(&viewer->view, viewer->view.cursor.event);
}

/* The page has a row for each level, also where the terminal draws several in one. */
static uint32_t row_of_cursor(const struct view *view)
{
    struct spot spot = view->cursor.spot;
    struct event event = view->cursor.event;
    struct band band = lanes_band(&view->lanes, (struct spot){spot.lane, NONE}, SPAN_ALL);
    if (spot.level == NONE && event.profile && band.source == BAND_EVENTS)
        spot.level = slices_track_of(&event.profile->events, event.id) - band.tracks.first;
    vec_spots spots = lanes_every_spot(&view->lanes);
    uint32_t row = 0;
    for (uint32_t i = 0; i < spots.count && spots.at[i].lane <= spot.lane; i++)
        if (!spots.at[i].level || spots.at[i].level == NONE ||
            (spots.at[i].lane == spot.lane && spots.at[i].level == spot.level))
            row = i;
    vec_free(&spots);
    return row;
}

static void add_span(struct result *result, const char *group, struct span span)
{
    result_add_field(result, group, (struct column){.key = "start_ns", .type = VALUE_TIME},
                     value_if(span_exists(span), span.start_ns));
    result_add_field(result, group, (struct column){.key = "end_ns", .type = VALUE_TIME},
                     value_if(span_exists(span), span.end_ns));
}

static void add_scope(struct result *result, const struct viewer *viewer)
{
    struct buffer text = {0};
    document_add(&text, call_arguments_of_scope(&viewer->scope), JSON_COMPACT);
    result_take_figure(result, "scope", NULL, VALUE_TEXT, &text);
    result_add_figure(
        result, "matches", NULL, VALUE_COUNT,
        value_if(scope_picks_events(&viewer->scope), (int64_t)viewer->selection.count));
}

void page_add_place(struct result *result, const struct viewer *viewer)
{
    const struct view *view = &viewer->view;
    struct event event = view->cursor.event;
    const struct pane *cover = pane_cover(viewer);
    uint32_t step = iteration_of_cursor(viewer);
    add_span(result, "window", view->viewport.window);
    add_span(result, "range", viewer_range(viewer));
    add_span(result, "selection", event.profile ? view->cursor.span : SPAN_NONE);
    result_add_figure(result, "cursor_ns", "cursor", VALUE_TIME, value_of(view->cursor.time_ns));
    result_add_figure(result, "row", "row", VALUE_ID, value_of(row_of_cursor(view)));
    result_add_figure(result, "file", NULL, VALUE_ID,
                      event.profile ? value_of(event.profile->file_index) : UNKNOWN);
    result_add_figure(result, "event", "event", VALUE_ID, value_if(event.profile, event.id));
    result_add_figure(result, "launch", NULL, VALUE_ID, value_of_id(links_launch(viewer)));
    result_add_figure(result, "lights_path", NULL, VALUE_FLAG, value_of(view->lights_path));
    page_add_text(result, "step",
                  step == NONE ? NULL : iteration_key(viewer->iterations, step).text);
    page_add_text(result, "bookmark",
                  stores_bookmark_here(viewer) ? stores_bookmark_here(viewer)->name : NULL);
    page_add_text(result, "pane", cover ? cover->stored_as : NULL);
    page_add_text(result, "copied", viewer->clipboard);
    add_scope(result, viewer);
    if (viewer->message.text.count && viewer->message.look == LOOK_ACCENT)
        result_note(result, "%s", viewer->message.text.at);
    else if (viewer->message.text.count)
        result_warn(result, viewer->message.text.at);
}
