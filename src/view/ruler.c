/* The ruler: ticks at round times, the cursor's own time, and markers. */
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
    for (size_t i = 0; i < markers.count; i++) {
        int x = viewport_column_of(&view->viewport, markers.at[i].span.start_ns);
        canvas_fill(&ticks, x, 0, 1, canvas_look(canvas, LOOK_WARNING), markers.at[i].symbol);
    }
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
