#include "strip.h"

#include "view/sampler.h"

/* Where a name does not fit, its end often says more than its start: "step 12", "aten::linear". */
static const char *telling_part(struct event event, const char *name, int width)
{
    const struct event_class *event_class = event_class_of(event);
    size_t length = strnlen(name, 256);
    if (length <= (size_t)width || length == 256)
        return name;
    if (event_class->kind == EVENT_KERNEL) {
        const char *collective =
            event_class->activity == ACTIVITY_NCCL ? strstr(name, "Kernel_") : NULL;
        return collective ? collective + strlen("Kernel_") : name;
    }
    const char *number = strpbrk(name, "0123456789");
    if (event_class->group != event_class->name && number && strlen(number) <= (size_t)width)
        return number;
    for (const char *scope = NULL; (scope = strstr(name, "::")) && strlen(name) > (size_t)width;)
        name = scope + 2;
    if (event_class->kind == EVENT_CALL && text_starts_with(name, "cuda"))
        return name + strlen("cuda");
    static const char *const brief[] = {[COPY_HOST_TO_DEVICE] = "H→D",
                                        [COPY_DEVICE_TO_HOST] = "D→H",
                                        [COPY_DEVICE_TO_DEVICE] = "D→D"};
    if (event_class->kind == EVENT_COPY && length > (size_t)width + strlen("memcpy ") &&
        event_class->memory.direction < LENGTH(brief) && brief[event_class->memory.direction])
        return brief[event_class->memory.direction];
    return event_class->kind == EVENT_COPY && text_starts_with(name, "memcpy ")
               ? name + strlen("memcpy ")
               : name;
}

static void draw_name(const struct view *view, const struct canvas *canvas, int x, int width,
                      struct style style, struct event event)
{
    struct buffer name = {0};
    event_add_shown_name(&name, event, view->full_names);
    canvas_text(canvas, x, 0, width, style,
                view->full_names ? name.at : telling_part(event, name.at, width));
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
    struct style style = segment->is_hidden
                             ? canvas_look(canvas, LOOK_HIDDEN)
                             : theme_bar(canvas->theme, segment->event, segment->is_shaded);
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
    draw_name(view, canvas, x + 1, width - 1 - runs_on, style, segment->event);
    if (runs_on && width > 1)
        canvas_fill(canvas, x + width - 1, 0, 1, style, "»");
}

/* A mark has no width, so its name goes into the idle cells after it. */
static void draw_mark(const struct view *view, const struct canvas *canvas,
                      const struct segment *mark, int next_column)
{
    int room = next_column - mark->column - 1;
    canvas_fill(canvas, mark->column, 0, 1,
                canvas_look(canvas, mark->is_hidden ? LOOK_HIDDEN : LOOK_ACCENT), "◇");
    if (room > NARROWEST_BAR && !mark->is_hidden)
        draw_name(view, canvas, mark->column + 1, room - 1, canvas_look(canvas, LOOK_PLAIN),
                  mark->event);
}

static void draw_height(const struct canvas *canvas, const struct segment *segment)
{
    if (segment->is_hidden)
        canvas_fill(canvas, segment->column, 0, segment->width, canvas_look(canvas, LOOK_HIDDEN),
                    canvas->theme->colours >= 256 && segment->share < 0.5 ? "▁" : "░");
    else
        canvas_fill(canvas, segment->column, 0, segment->width, segment_ink(canvas->theme, segment),
                    height_character(segment->share));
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

void strip_draw(const struct view *view, const struct band *band, const struct canvas *canvas,
                bool has_cursor)
{
    vec_segments segments = band_sample(band, &view->viewport, true);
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
