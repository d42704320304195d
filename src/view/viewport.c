#include "view/viewport.h"

#include <math.h>

enum { SHORTEST_WINDOW_NS = 20 };

/* `length * part / whole`, rounded down, without overflow. */
static int64_t part_of(int64_t length, int part, int whole)
{
    return length / whole * part + length % whole * part / whole;
}

static int64_t column_start(const struct viewport *viewport, int column)
{
    return viewport->window.start_ns +
           part_of(span_length(viewport->window), column, viewport->columns);
}

struct span viewport_column(const struct viewport *viewport, int column)
{
    int64_t start_ns = column_start(viewport, column);
    int64_t end_ns = column_start(viewport, column + 1);
    return (struct span){start_ns, MAX(end_ns, start_ns + 1)};
}

int viewport_column_of(const struct viewport *viewport, int64_t time_ns)
{
    if (time_ns < viewport->window.start_ns)
        return -1;
    if (time_ns >= viewport->window.end_ns)
        return viewport->columns;
    /* The estimate is off only by rounding, or where several columns show one nanosecond. */
    double share =
        (double)(time_ns - viewport->window.start_ns) / (double)span_length(viewport->window);
    int column = (int)(share * viewport->columns);
    while (column > 0 && viewport_column(viewport, column - 1).end_ns > time_ns)
        column--;
    while (column < viewport->columns && viewport_column(viewport, column).end_ns <= time_ns)
        column++;
    return column;
}

void viewport_show(struct viewport *viewport, struct span window)
{
    struct span bounds = viewport->bounds;
    int64_t length_ns = MIN(MAX(span_length(window), SHORTEST_WINDOW_NS), span_length(bounds));
    int64_t start_ns = CLAMP(window.start_ns, bounds.start_ns, bounds.end_ns - length_ns);
    viewport->window = (struct span){start_ns, start_ns + length_ns};
}

void viewport_fit(struct viewport *viewport, struct span span)
{
    int64_t margin_ns = MAX(span_length(span) / 16, SHORTEST_WINDOW_NS / 2);
    viewport_show(viewport, (struct span){MAX(span.start_ns - margin_ns, viewport->bounds.start_ns),
                                          MIN(span.end_ns + margin_ns, viewport->bounds.end_ns)});
}

static void move_to(struct viewport *viewport, int64_t start_ns, int64_t length_ns)
{
    start_ns = CLAMP(start_ns, viewport->bounds.start_ns, viewport->bounds.end_ns);
    viewport_show(viewport, (struct span){start_ns, start_ns + length_ns});
}

void viewport_pan(struct viewport *viewport, int columns)
{
    int64_t length_ns = span_length(viewport->window);
    int64_t shift_ns = part_of(length_ns, CLAMP(columns, -viewport->columns, viewport->columns),
                               viewport->columns);
    move_to(viewport, viewport->window.start_ns + (shift_ns ? shift_ns : COMPARE(columns, 0)),
            length_ns);
}

void viewport_zoom(struct viewport *viewport, int64_t time_ns, double factor)
{
    struct span window = viewport->window;
    double length = (double)span_length(window);
    double wanted =
        fmin(fmax(length * factor, SHORTEST_WINDOW_NS), (double)span_length(viewport->bounds));
    time_ns = CLAMP(time_ns, window.start_ns, window.end_ns - 1);
    move_to(viewport, time_ns - (int64_t)((double)(time_ns - window.start_ns) / length * wanted),
            (int64_t)wanted);
}

void viewport_centre(struct viewport *viewport, int64_t time_ns)
{
    int64_t length_ns = span_length(viewport->window);
    move_to(viewport, time_ns - length_ns / 2, length_ns);
}
