/* One row of the timeline: named bars where slices are wide, and heights where they are narrow. */
#pragma once

#include "view/view.h"

/* What a band has in one column. */
struct sample {
    struct event event; /* the one that covers most, or no event */
    struct span span;
    int64_t own_ns;
    int64_t covered_ns;
    bool shaded; /* true of every other slice of a track */
};

struct sample band_sample(const struct band *band, struct span column, bool kept);

/* `canvas` is the row without its name. */
void strip_draw(const struct view *view, const struct band *band, const struct canvas *canvas,
                bool has_cursor);

/* The same for a lane of samples: each cell's height is their mean. */
void strip_draw_metric(const struct view *view, const struct lane *lane,
                       const struct canvas *canvas, bool has_cursor);
