/*
 * The sampler decides what one row of the timeline shows in a window. The terminal, the browser and
 * an exported page only paint its segments. A row costs O(columns × log events) at most.
 */
#pragma once

#include "view/lanes.h"
#include "view/theme.h"
#include "view/viewport.h"

/* An event is drawn as a bar once it is this many columns wide. */
enum { NARROWEST_BAR = 3 };

enum shape {
    SHAPE_HEIGHT, /* columns that are each filled to `share` */
    SHAPE_BAR,    /* one event, with room for its name */
    SHAPE_MARK,
};

/* A run of columns that show the same. */
struct segment {
    int column;
    int width;
    enum shape shape;
    struct event event; /* the longest, of GPU work in the main family; none for a counter */
    struct span span;   /* of that event, as its lane draws it */
    double share;       /* of its first column that is covered; or of a counter's maximum */
    bool is_crowd;      /* its event is narrower than a column, and shares that with others */
    bool is_shared;     /* other events have a part of its columns */
    bool is_shaded;     /* it has the second shade of its colour, to tell it from its neighbours */
    bool is_hidden;     /* the filter keeps nothing here, and this is what it leaves out */
};

typedef VEC(struct segment) vec_segments;

/* From left to right, with none where nothing is drawn. The caller frees them. */
vec_segments band_sample(const struct band *band, const struct viewport *viewport,
                         bool with_hidden);

/* One column of a band: all events, or those that the filter keeps. It may have no event. */
struct segment band_sample_column(const struct band *band, struct span column, bool kept);

/* A bar for each kept event of the band's first track, for a page that zooms on its own. */
vec_segments band_list_events(const struct band *band, struct span window);

/* The text for a segment with an event, in `width` cells. It is held in the empty buffer `name`. */
const char *segment_label(struct buffer *name, const struct segment *segment, int width, bool full);

struct style segment_ink(const struct theme *theme, const struct segment *segment);

/* Columns of GPU work that mostly belong to one family, and what to call them: "gemm ×24". */
struct work_run {
    int column;
    int width;
    unsigned family;
    bool is_beside; /* nothing in the row has room for a label, so it follows in idle columns */
    char label[128];
};

typedef VEC(struct work_run) vec_work_runs;

/* Among the segments that have no label of their own. The caller frees them. */
vec_work_runs band_find_runs(const struct band *band, const struct viewport *viewport,
                             const vec_segments *segments, const bool *is_labelled, bool ascii);
