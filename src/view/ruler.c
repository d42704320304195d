/* The ruler: ticks at round times, the cursor's own time, and markers. */
#include "base/sort.h"
#include "view/view.h"

struct scale {
    int64_t origin_ns;
    int64_t unit_ns;
    int64_t step_ns;
};

static struct short_text label_of(const struct scale *scale, int64_t time_ns, int64_t step_ns)
{
    int64_t ns = time_ns - scale->origin_ns;
    return ns ? duration_text_in(ns, scale->unit_ns, step_ns) : (struct short_text){"0"};
}

/* The finest of 1, 2, 5, 10, ... whose labels leave room between them. */
static struct scale choose_scale(const struct view *view)
{
    struct span window = view->viewport.window;
    struct scale scale = {.origin_ns = view->relative_time ? window.start_ns : 0};
    int64_t furthest_ns =
        MAX(llabs(window.start_ns - scale.origin_ns), llabs(window.end_ns - scale.origin_ns));
    scale.unit_ns = duration_unit(furthest_ns);
    for (int64_t decade = 1;; decade *= 10) {
        for (int64_t multiple = 1; multiple <= 5; multiple += multiple == 1 ? 1 : 3) {
            scale.step_ns = decade * multiple;
            int width =
                text_width(duration_text_in(furthest_ns, scale.unit_ns, scale.step_ns).text, false);
            if (scale.step_ns / viewport_column_ns(&view->viewport) >= width + 5 ||
                scale.step_ns >= span_length(window))
                return scale;
        }
    }
}

static bool is_free(const struct canvas *canvas, int x, int width)
{
    for (int i = -1; i <= width; i++)
        if (x + i >= 0 && !canvas_is_blank(canvas, x + i, 0) &&
            (i < width || x + i < canvas->area.width))
            return false;
    return true;
}

static void draw_cursor(const struct view *view, const struct scale *scale,
                        const struct canvas *canvas)
{
    int x = viewport_column_of(&view->viewport, view->cursor.time_ns);
    struct short_text label =
        label_of(scale, view->cursor.time_ns, viewport_column_ns(&view->viewport));
    int width = text_width(label.text, canvas->theme->ascii);
    bool fits_right = is_free(canvas, x + 2, width - 1);
    if (fits_right || (x >= width && is_free(canvas, x - width, width - 1)))
        canvas_print(canvas, fits_right ? x + 1 : x - width, 0, LOOK_ACCENT, label.text);
    canvas_print(canvas, x, 0, LOOK_ACCENT, "▼");
}

void marker_draw(const struct marker *marker, const struct canvas *canvas, int x)
{
    static const char *const signs[] = {[MARKER_FINDING] = "!",
                                        [MARKER_BOOKMARK] = "◆",
                                        [MARKER_RANGE_END] = "]",
                                        [MARKER_RANGE_START] = "["};
    enum look look = marker->kind == MARKER_BOOKMARK ? LOOK_ACCENT : LOOK_WARNING;
    canvas_fill(canvas, x, 0, 1, canvas_look(canvas, look), signs[marker->kind]);
}

/* Findings that lie too close for a label each share one: "!1,2". Numbers never cover a sign. */
static void draw_markers(const struct view *view, const struct canvas *canvas,
                         struct markers markers)
{
    enum { NEAR = 3 };
    vec_keyed findings = {0};
    int cursor = viewport_column_of(&view->viewport, view->cursor.time_ns);
    for (size_t i = 0; i < markers.count; i++) {
        const struct marker *marker = &markers.at[i];
        int x = viewport_column_of(&view->viewport, marker->time_ns);
        if (marker->kind != MARKER_FINDING)
            marker_draw(marker, canvas, x);
        else if (x >= 0 && x < view->viewport.columns)
            vec_push(&findings, (struct keyed){x, (uint32_t)marker->number});
    }
    sort_keyed(findings.at, findings.count);
    for (size_t first = 0, end = 0; first < findings.count; first = end) {
        struct buffer label = {0};
        int x = (int)findings.at[first].key;
        for (; end < findings.count && findings.at[end].key <= x + (int)label.count; end++)
            buffer_format(&label, "%s%u", label.count ? "," : "!", findings.at[end].item);
        int width = (int)label.count;
        for (int tries = 0; tries <= 2 * (NEAR + width); tries++) {
            int at = tries % 2 ? x + (tries + 1) / 2 : x - tries / 2;
            if (at >= 0 && (cursor < at || cursor >= at + width) && is_free(canvas, at, width)) {
                canvas_print(canvas, at, 0, LOOK_WARNING, label.at);
                break;
            }
        }
        buffer_free(&label);
    }
    vec_free(&findings);
}

void view_draw_ruler(const struct view *view, const struct canvas *canvas, struct markers markers)
{
    struct span window = view->viewport.window;
    struct scale scale = choose_scale(view);
    int64_t column_ns = viewport_column_ns(&view->viewport);
    struct short_text corner = short_text_of("‹ %s ›", duration_text(span_length(window)).text);
    if (view->relative_time)
        corner =
            short_text_of("%s +", duration_text_in(window.start_ns, SECOND_NS, column_ns).text);
    canvas_text(canvas, 1, 0, view->gutter - 1, canvas_look(canvas, LOOK_FAINT), corner.text);

    struct canvas ticks =
        canvas_part(canvas, (struct area){view->gutter, 0, view->viewport.columns, 1});
    draw_markers(view, &ticks, markers);
    draw_cursor(view, &scale, &ticks);
    int64_t past_ns = (window.start_ns - scale.origin_ns) % scale.step_ns;
    for (int64_t time_ns = window.start_ns - past_ns + (past_ns > 0 ? scale.step_ns : 0);
         time_ns < window.end_ns; time_ns = number_add(time_ns, scale.step_ns)) {
        int x = viewport_column_of(&view->viewport, time_ns);
        struct short_text label = label_of(&scale, time_ns, scale.step_ns);
        bool labelled = is_free(&ticks, x, text_width(label.text, canvas->theme->ascii) + 1);
        if (labelled || is_free(&ticks, x, 1))
            canvas_print(&ticks, x, 0, LOOK_FAINT, "╷");
        if (labelled)
            canvas_print(&ticks, x + 1, 0, LOOK_FAINT, label.text);
    }
}
