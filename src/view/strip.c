/* Paints a row's segments in a terminal, with the cursor and the selection over them. */
#include "view/sampler.h"
#include "view/view.h"

static void draw_label(const struct view *view, const struct canvas *canvas, int x, int width,
                       struct style style, const struct segment *segment)
{
    struct buffer name = {0};
    canvas_text(canvas, x, 0, width, style, segment_label(&name, segment, width, view->full_names));
    buffer_free(&name);
}

static void draw_bar(const struct view *view, const struct canvas *canvas,
                     const struct segment *segment, bool has_cursor)
{
    const struct event_class *event_class = event_class_of(segment->event);
    bool is_range = event_class->kind == EVENT_RANGE;
    int x = segment->column;
    int width = segment->width;
    struct event selected = view->cursor.event;
    struct style style = segment_style(canvas->theme, segment);
    const char *fill = style.background ? " " : is_range ? "─" : segment->is_hidden ? "░" : "█";
    if (event_equals(segment->event, selected) && has_cursor) {
        style = canvas_look(canvas, LOOK_SELECTED);
        fill = canvas->theme->colours >= 256 ? " " : "━";
    } else if (selected.profile && (event_equals(segment->event, selected) ||
                                    event_equals(segment->event, event_link(selected)))) {
        style.attributes |= ATTRIBUTE_BOLD | ATTRIBUTE_UNDERLINE;
    }
    canvas_fill(canvas, x, 0, width, style, fill);
    if (segment->is_hidden && !is_range)
        return;

    struct span window = view->viewport.window;
    bool runs_on = (segment->span.end_ns > window.end_ns && x + width == view->viewport.columns) ||
                   (event_class->flags & CLASS_UNCLOSED);
    canvas_fill(canvas, x, 0, 1, style,
                segment->span.start_ns < window.start_ns && x == 0 ? "«" : "▏");
    draw_label(view, canvas, x + 1, width - 1 - runs_on, style, segment);
    if (runs_on && width > 1)
        canvas_fill(canvas, x + width - 1, 0, 1, style, "»");
}

/* A mark has no width, so its name goes into the idle cells after it. */
static void draw_mark(const struct view *view, const struct canvas *canvas,
                      const struct segment *mark, int next_column)
{
    int room = next_column - mark->column - 1;
    canvas_fill(canvas, mark->column, 0, 1, segment_style(canvas->theme, mark), "◇");
    if (room > NARROWEST_BAR && !mark->is_hidden)
        draw_label(view, canvas, mark->column + 1, room - 1, canvas_look(canvas, LOOK_PLAIN), mark);
}

static void draw_height(const struct canvas *canvas, const struct segment *segment)
{
    const char *faint = canvas->theme->colours >= 256 && segment->share < 0.5 ? "▁" : "░";
    canvas_fill(canvas, segment->column, 0, segment->width, segment_style(canvas->theme, segment),
                segment->is_hidden ? faint : height_character(segment->share));
}

static void draw_cursor(const struct view *view, const struct canvas *canvas, bool is_strong)
{
    int cursor = viewport_column_of(&view->viewport, view->cursor.time_ns);
    if (is_strong)
        canvas_fill(canvas, cursor, 0, 1,
                    canvas_look(canvas, view->cursor.event.profile ? LOOK_SELECTED : LOOK_STRONG),
                    "┃");
    else if (canvas_is_blank(canvas, cursor, 0))
        canvas_fill(canvas, cursor, 0, 1, canvas_look(canvas, LOOK_FAINT), "│");
}

void view_draw_strip(const struct view *view, struct spot spot, const struct canvas *canvas,
                     bool has_cursor)
{
    struct band band = lanes_band(&view->lanes, spot, view->viewport.window);
    vec_segments segments = band_sample(&band, &view->viewport, true);
    bool shows_selection = false;
    vec_each (segment, &segments) {
        if (segment->shape == SHAPE_BAR) {
            draw_bar(view, canvas, segment, has_cursor);
            shows_selection = shows_selection || event_equals(segment->event, view->cursor.event);
        } else if (segment->shape == SHAPE_MARK) {
            draw_mark(view, canvas, segment,
                      segment == vec_last(&segments) ? view->viewport.columns : segment[1].column);
        } else {
            draw_height(canvas, segment);
        }
    }
    draw_cursor(view, canvas, has_cursor && !shows_selection);
    vec_free(&segments);
}
