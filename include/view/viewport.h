/* A window of time, spread over a number of columns. */
#pragma once

#include "base/duration.h"

struct viewport {
    struct span window; /* never empty, and always within `bounds` */
    struct span bounds;
    int columns; /* at least 1 */
};

/* The time that a column shows: at least 1 ns, and together all of the window. */
struct span viewport_column(const struct viewport *viewport, int column);

/* The column that shows a time: -1 before the window, and `columns` after it. */
int viewport_column_of(const struct viewport *viewport, int64_t time_ns);

/* Shows `window`, or as near to it as the bounds and the deepest zoom allow. */
void viewport_show(struct viewport *viewport, struct span window);

/* The same, with a margin on either side. */
void viewport_fit(struct viewport *viewport, struct span span);

void viewport_pan(struct viewport *viewport, int columns);

/* Multiplies the window's length, and keeps `time_ns` in its column. */
void viewport_zoom(struct viewport *viewport, int64_t time_ns, double factor);

/* Keeps the window's length. */
void viewport_centre(struct viewport *viewport, int64_t time_ns);

static inline int64_t viewport_column_ns(const struct viewport *viewport)
{
    return MAX(span_length(viewport->window) / viewport->columns, 1);
}
