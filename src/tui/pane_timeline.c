#include "critical.h"
#include "request/bookmark.h"
#include "summary.h"
#include "timeline.h"
#include "trace/stored.h"
#include "view/draw_path.h"

enum { MOST_FINDINGS_MARKED = 9, MOST_UNASKED = 3 };

struct timeline {
    vec_text notes;
    struct run_summary summary;
    struct critical critical;
    vec_u32 unreadable_stacks;
    bool has_range[2]; /* its start and its end */
    int64_t range_ns[2];
    int drag_x; /* while the pointer is grabbed */
};

static struct timeline *timeline_of(const struct viewer *viewer)
{
    return pane_state(viewer, &timeline_pane);
}

static void release(void *state)
{
    vec_text_free(&((struct timeline *)state)->notes);
    run_summary_free(&((struct timeline *)state)->summary);
    critical_free(&((struct timeline *)state)->critical);
    vec_free(&((struct timeline *)state)->unreadable_stacks);
}

vec_u32 *timeline_unreadable_stacks(const struct viewer *viewer)
{
    return &timeline_of(viewer)->unreadable_stacks;
}

struct critical *timeline_critical(const struct viewer *viewer)
{
    return &timeline_of(viewer)->critical;
}

struct run_summary *timeline_summary(const struct viewer *viewer)
{
    return &timeline_of(viewer)->summary;
}

vec_text *timeline_notes(const struct viewer *viewer)
{
    return &timeline_of(viewer)->notes;
}

struct span viewer_range(const struct viewer *viewer)
{
    const struct timeline *own = timeline_of(viewer);
    int64_t first_ns = own->has_range[0] ? own->range_ns[0] : viewer->view.cursor.time_ns;
    int64_t second_ns = own->has_range[1] ? own->range_ns[1] : viewer->view.cursor.time_ns;
    if (!own->has_range[0] && !own->has_range[1])
        return SPAN_NONE;
    return (struct span){MIN(first_ns, second_ns), MAX(first_ns, second_ns)};
}

bool timeline_has_whole_range(const struct viewer *viewer)
{
    return timeline_of(viewer)->has_range[0] && timeline_of(viewer)->has_range[1];
}

void timeline_set_range(struct viewer *viewer, struct span range)
{
    struct timeline *own = timeline_of(viewer);
    own->has_range[0] = own->has_range[1] = span_exists(range);
    own->range_ns[0] = range.start_ns;
    own->range_ns[1] = range.end_ns;
}

/* On an event, ] takes its end, so that [ Tab Tab ] holds whole kernels. */
void timeline_mark_range(struct viewer *viewer, enum action action)
{
    struct timeline *own = timeline_of(viewer);
    const struct cursor *cursor = &viewer->view.cursor;
    bool is_end = action == ACTION_RANGE_END;
    bool takes_end = is_end && cursor->event.profile && cursor->time_ns == cursor->span.start_ns;
    if (!is_end && own->has_range[0])
        own->has_range[1] = false;
    own->has_range[is_end] = true;
    own->range_ns[is_end] = takes_end ? cursor->span.end_ns : cursor->time_ns;
}

struct timeline_parts timeline_parts_for(const struct viewer *viewer, int width, int height)
{
    enum { WIDE_ENOUGH = 150 };
    return (struct timeline_parts){
        .sentence = (height >= 10) + (height >= 12 && width < WIDE_ENOUGH),
        .strip = height > 5 && viewer->settings.choice[SETTING_OVERVIEW] == CHOICE_ON,
        .ruler = height > 1,
        .legend = height >= 8 && (viewer->selection.gpus.count || viewer->view.lanes.all.count > 2),
    };
}

typedef VEC(struct marker) vec_markers;

static void add_marker(vec_markers *markers, const struct viewer *viewer, enum marker_kind kind,
                       struct span span, int number)
{
    /* A bookmark of a step begins on the host, which may be steps ahead of the GPU. */
    uint32_t step = iterations_before(viewer->iterations, span.start_ns);
    if (step == viewer->iterations->all.count ||
        viewer->iterations->all.at[step].span.start_ns != span.start_ns)
        step = iterations_at(viewer->iterations, span.start_ns + span_length(span) / 2, true);
    vec_push(markers, (struct marker){kind, span.start_ns, step, number});
}

/* The session's findings; or until it has any, the first of those that the sentence counts. */
static void add_markers(vec_markers *markers, const struct viewer *viewer)
{
    const struct headline *headline = &timeline_summary(viewer)->headline;
    for (size_t i = 0; i < MOST_FINDINGS_MARKED; i++) {
        struct span window = SPAN_NONE;
        if (!viewer->rounds.findings && headline->is_of_all &&
            i < MIN(headline->findings.count, (size_t)MOST_UNASKED))
            window = headline->findings.at[i];
        else if (!restore_span(json_array_get(tuning_findings(&viewer->rounds), i), &window))
            continue;
        if (span_exists(window))
            add_marker(markers, viewer, MARKER_FINDING, window, (int)i + 1);
    }
    vec_each (item, &viewer->stores[STORE_BOOKMARKS].items)
        add_marker(markers, viewer, MARKER_BOOKMARK, bookmark_of(item).span, 0);
}

/* The note on lanes without a row gives way to large shares, unless the user has hidden one. */
static void draw_legend(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct lanes *lanes = &viewer->view.lanes;
    uint32_t key = keymap_key(viewer->keymap, CONTEXT_TIMELINE, ACTION_ALL_LANES, 0);
    uint32_t count = lanes->quiet_count + lanes->hidden_count;
    struct buffer note = {0};
    if (count)
        buffer_format(&note, "+%s", number_of(count, "lane").text);
    if (lanes->hidden_count)
        buffer_format(&note, ", %u hidden", lanes->hidden_count);
    if (count && key != NONE)
        buffer_format(&note, " (%s)", key_label(key, viewer->theme.ascii).text);
    int width = canvas->area.width;
    int spared = count ? text_width(note.at, viewer->theme.ascii) + 2 : 0;
    int reserved = lanes->hidden_count ? spared : 0;
    struct canvas rest = canvas_part(canvas, (struct area){0, 0, MAX(width - 1 - reserved, 0), 1});
    int end = viewer->view.lights_path ? view_draw_path_legend(&viewer->view, &rest)
                                       : view_draw_legend(&viewer->view, &rest, spared - reserved);
    if (end < width - spared || reserved)
        canvas_print_right(canvas, width - 1, 0, canvas_look(canvas, LOOK_FAINT),
                           buffer_text(&note));
    buffer_free(&note);
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct view *view = &viewer->view;
    struct timeline_parts parts = viewer->layout.parts;
    int width = canvas->area.width;
    struct canvas part =
        canvas_part(canvas, (struct area){0, timeline_head_height(parts), width, view->height});
    if (!view->lanes.all.count) {
        const vec_text *notes = timeline_notes(viewer);
        for (size_t i = 0; i < notes->count; i++)
            canvas_print(canvas, 2, 1 + (int)i, LOOK_WARNING, notes->at[i]);
        return;
    }
    critical_ask_path(viewer);
    view_draw_lanes(view, &part, focused);
    summary_ask(viewer);
    part = canvas_part(canvas, (struct area){0, 0, width, parts.sentence});
    summary_draw_sentence(viewer, &part);
    part = canvas_row(canvas, canvas->area.height - 1);
    if (parts.legend)
        draw_legend(viewer, &part);

    vec_markers markers = {0};
    add_markers(&markers, viewer);
    part = canvas_row(canvas, parts.sentence);
    if (parts.strip)
        summary_draw_strip(viewer, &part, (struct markers){markers.at, markers.count});
    struct span range = viewer_range(viewer);
    if (span_exists(range)) {
        vec_push(&markers, (struct marker){MARKER_RANGE_END, range.end_ns, .step = NONE});
        vec_push(&markers, (struct marker){MARKER_RANGE_START, range.start_ns, .step = NONE});
    }
    part = canvas_row(canvas, parts.sentence + parts.strip);
    if (parts.ruler)
        view_draw_ruler(view, &part, (struct markers){markers.at, markers.count});
    vec_free(&markers);
}

bool timeline_act_on(struct viewer *viewer, struct view *view, enum action action)
{
    const char *problem = NULL;
    if (action == ACTION_FIT_SELECTION && view == &viewer->view &&
        span_length(viewer_range(viewer)))
        view_fit(view, viewer_range(viewer));
    else if (!movement_act(view, action, &problem))
        return false;
    if (problem)
        viewer_warn(viewer, "%s", problem);
    return true;
}

void timeline_act(struct viewer *viewer, enum action action)
{
    timeline_act_on(viewer, &viewer->view, action);
}

void timeline_toggle(struct viewer *viewer, enum action action)
{
    struct view *view = &viewer->view;
    if (action == ACTION_FULL_NAMES) {
        view->full_names = !view->full_names;
        viewer_say(viewer, view->full_names ? "full names" : "short names");
    } else {
        view->relative_time = !view->relative_time;
        viewer_say(viewer, view->relative_time ? "time from the window's start"
                                               : "time on the profile's clock");
    }
}

static void press(struct viewer *viewer, struct pointer pointer)
{
    struct view *view = &viewer->view;
    struct timeline_parts parts = viewer->layout.parts;
    int y = pointer.y - timeline_head_height(parts);
    int column = pointer.x - view->gutter;
    if (pointer.y < parts.sentence || y >= view->height)
        return;
    if (pointer.y < parts.sentence + parts.strip) {
        vec_markers markers = {0};
        add_markers(&markers, viewer);
        summary_press_strip(viewer, (struct markers){markers.at, markers.count}, pointer.x);
        vec_free(&markers);
        return;
    }
    if (column >= 0) {
        viewer->layout.has_grab = true;
        timeline_of(viewer)->drag_x = pointer.x;
        view_go_to_time(view, viewport_column(&view->viewport, column).start_ns);
    }
    bool was_here = view_arrange(view) == view_row_at(view, y);
    if (y >= 0)
        view_go_to_row(view, view_row_at(view, y));
    if (y >= 0 && column < 0 && was_here)
        view_toggle_fold(view);
    view_pick(view);
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    struct view *view = &viewer->view;
    int column = MIN(pointer.x - view->gutter, view->viewport.columns - 1);
    bool is_up = pointer.kind == POINTER_WHEEL_UP;
    if (pointer.kind == POINTER_PRESS) {
        press(viewer, pointer);
    } else if (pointer.kind == POINTER_DRAG || pointer.kind == POINTER_RELEASE) {
        struct timeline *own = timeline_of(viewer);
        if (viewer->layout.has_grab && own->drag_x != pointer.x) {
            viewport_pan(&view->viewport, own->drag_x - pointer.x);
            view_show(view, view->viewport.window);
            own->drag_x = pointer.x;
        }
    } else if (column < 0) {
        view_step_rows(view, is_up ? -1 : 1);
    } else {
        viewport_zoom(&view->viewport, viewport_column(&view->viewport, column).start_ns,
                      is_up ? 0.8 : 1.25);
        view_show(view, view->viewport.window);
    }
}

const struct pane timeline_pane = {
    .place = PLACE_TIMELINE,
    .takes_wheel = true,
    .context = CONTEXT_TIMELINE,
    .hints =
        (const struct hint[]){
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "step"},
            {ACTION_CONTRAST, ACTION_NONE, "vs typical"},
            {ACTION_WHY_IDLE, ACTION_NONE, "why idle"},
            {ACTION_FLAME, ACTION_NONE, "flame"},
            {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"},
            {ACTION_SWITCH_PANE, ACTION_NONE, "tree"},
            {ACTION_DETAILS, ACTION_NONE, "details"},
            {ACTION_CRITICAL_PATH, ACTION_NONE, "path"},
            {ACTION_WHAT_IF, ACTION_NONE, "what if"},
            {ACTION_NEXT_EVENT, ACTION_NONE, "next"},
            {ACTION_FILTER, ACTION_NONE, "filter"},
            {ACTION_FIT_SELECTION, ACTION_FIT_ALL, "fit"},
            {ACTION_PREVIOUS_NAMESAKE, ACTION_NEXT_NAMESAKE, "same name"},
            {ACTION_SLOWEST, ACTION_NONE, "slowest"},
            {ACTION_REPORTS, ACTION_NONE, "reports"},
            {ACTION_BOOKMARK, ACTION_NONE, "bookmark"},
            {ACTION_FOLLOW_LINK, ACTION_NONE, "link"},
            {ACTION_FINDINGS, ACTION_NONE, "findings"},
            {ACTION_RANKS, ACTION_NONE, "ranks"},
            {ACTION_TOGGLE_FOLD, ACTION_NONE, "fold"},
            {ACTION_QUIT, ACTION_NONE, "quit"},
            {ACTION_HELP, ACTION_NONE, "help"},
            {0},
        },
    .state_size = sizeof(struct timeline),
    .release = release,
    .draw = draw,
    .point = point,
    .on[CHANGE_STEPS] = summary_forget,
};
