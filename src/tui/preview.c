#include "preview.h"

#include "iterations.h"
#include "layout.h"
#include "timeline.h"
#include "view/view_state.h"

enum { HEAD_ROWS = 2, FOOT_ROWS = 2 };

static bool is_placed_by_flags(const struct request *request)
{
    static const char *const flags[] = {"bookmark", "iteration", "named-filter", "compare"};
    for (size_t i = 0; i < LENGTH(flags); i++)
        if (request_find(request, flags[i]))
            return true;
    return request->scope.trimmed || scope_is_filtered(&request->scope);
}

bool preview_open(struct preview *preview, struct request *request, int64_t least_bytes)
{
    *preview = (struct preview){0};
    if (request->trace || !request->session || request->workspace->is_reports_only ||
        is_placed_by_flags(request))
        return false;
    struct profile *profile = input_load_preview(request->session, least_bytes, &request->load);
    if (!profile)
        return false;
    trace_add(&preview->trace, profile);
    struct span stretch = span_common(profile->facts.previewed, preview->trace.captured);
    if (!span_length(stretch) || !selection_init(&preview->selection, &preview->trace,
                                                 &(struct scope){0}, 1, ERROR_IGNORED)) {
        trace_free(&preview->trace);
        return false;
    }
    struct view *view = &preview->view;
    view_init(view, &preview->selection, NULL);
    settings_load(&preview->settings, ERROR_IGNORED);
    settings_hide_lanes(&preview->settings, &view->lanes);
    /* Beyond the stretch, time that is only not loaded would look idle. */
    view->viewport.bounds = stretch;
    int64_t third_ns = span_length(stretch) / 3;
    view->cursor.time_ns = stretch.start_ns + span_length(stretch) / 2;
    view_show(view, (struct span){stretch.start_ns + third_ns, stretch.end_ns - third_ns});
    return true;
}

void preview_free(struct preview *preview)
{
    view_free(&preview->view);
    selection_free(&preview->selection);
    trace_free(&preview->trace);
}

static void draw_status(struct preview *preview, const struct canvas *canvas,
                        const struct keymap *keymap, const vec_u32 *held)
{
    bool ascii = canvas->theme->ascii;
    if (held->count) {
        uint32_t escape = keymap_key(keymap, CONTEXT_TIMELINE, ACTION_CLEAR, 0);
        struct buffer text = buffer_of("waiting for the whole profile");
        if (escape != NONE)
            buffer_format(&text, " (%s drops it)", key_label(escape, ascii).text);
        buffer_add(&text, ":");
        vec_each (key, held)
            buffer_format(&text, " %s", key_label(*key, ascii).text);
        canvas_print(canvas, 1, 0, LOOK_WARNING, text.at);
        buffer_free(&text);
    } else if (preview->problem) {
        canvas_print(canvas, canvas_print(canvas, 1, 0, LOOK_WARNING, "in this part: "), 0,
                     LOOK_WARNING, preview->problem);
    } else if (preview->view.cursor.event.profile) {
        /* Only an event's own time is sure: its links and a gap's end may not be loaded. */
        struct caption caption = {0};
        struct event event = preview->view.cursor.event;
        struct span span = event_span(event);
        event_add_shown_name(&caption.name, event, false);
        buffer_format(&caption.facts, "%s · at %s", duration_text(span_length(span)).text,
                      duration_text_in(span.start_ns, SECOND_NS, MICROSECOND_NS).text);
        chrome_draw_facts(&caption, canvas);
        caption_free(&caption);
    }
}

void preview_draw(struct preview *preview, const struct canvas *canvas, const struct keymap *keymap,
                  const vec_u32 *held)
{
    static const struct hint hints[] = {{ACTION_PAN_LEFT, ACTION_PAN_RIGHT, "move"},
                                        {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"},
                                        {ACTION_UP, ACTION_DOWN, "lane"},
                                        {ACTION_NEXT_EVENT, ACTION_NONE, "next"},
                                        {ACTION_QUIT, ACTION_NONE, "cancel"},
                                        {0}};
    struct view *view = &preview->view;
    int width = canvas->area.width;
    int height = canvas->area.height;
    view_resize(view, width, MAX(height - HEAD_ROWS - FOOT_ROWS, 0));
    lanes_plan(&view->lanes, view->height);
    view_settle(view);

    char *label =
        memory_format("A first look at %s of the run, while it loads. Events may be missing.",
                      duration_text(span_length(view->viewport.bounds)).text);
    canvas_print(canvas, 1, 0, LOOK_WARNING, label);
    free(label);
    struct canvas part = canvas_row(canvas, 1);
    view_draw_ruler(view, &part, (struct markers){0});
    part = canvas_part(canvas, (struct area){0, HEAD_ROWS, width, view->height});
    view_draw_lanes(view, &part, true);
    part = canvas_row(canvas, height - 2);
    draw_status(preview, &part, keymap, held);
    part = canvas_row(canvas, height - 1);
    chrome_draw_hints(&part, keymap, CONTEXT_TIMELINE, hints);
}

bool preview_take_key(struct preview *preview, const struct keymap *keymap, vec_u32 *held,
                      uint32_t key)
{
    enum action action = keymap_action(keymap, CONTEXT_TIMELINE, key);
    preview->problem = NULL;
    if (action == ACTION_CLEAR) {
        held->count = 0;
        return true;
    }
    bool means_whole = action == ACTION_START || action == ACTION_END || action == ACTION_FIT_ALL ||
                       action == ACTION_FOLLOW_LINK;
    if (held->count || means_whole || !movement_act(&preview->view, action, &preview->problem))
        return false;
    preview->is_moved = true;
    return true;
}

void preview_hand_over(struct preview *preview, struct viewer *viewer)
{
    if (!preview->is_moved)
        return;
    /* In a job, the file's clock is set against the others' only now. */
    struct view *view = &preview->view;
    struct profile *profile = preview->trace.profiles.at[0];
    int64_t shift_ns = viewer->trace->profiles.at[0]->offset_ns - profile->offset_ns;
    profile->offset_ns += shift_ns;
    view->viewport.window = span_shifted(view->viewport.window, shift_ns);
    view->cursor.time_ns += shift_ns;

    json_t *state = json_object();
    view_store(view, state);
    json_object_del(state, "lanes"); /* so that those stay as the session has them */
    panes_restore(viewer, NULL);
    view_restore(&viewer->view, state);
    json_decref(state);
    if (viewer->view.cursor.spot.lane != NONE)
        view_lead_with_cursor(&viewer->view);
    iterations_set_shown(viewer, (struct index_range){0});
    panes_notify(viewer, CHANGE_CURSOR);
}
