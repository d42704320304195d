/* One track in a window, as what a canvas with many more columns than a terminal has to paint. */
#pragma once

#include "view/lanes.h"

struct piece {
    struct span span;
    struct event event; /* of a crowd, the one that covers most */
    bool is_crowd;      /* a run of columns with several events in each */
    int eighths;        /* how full it is, from 1 to 8 */
    int colour;         /* the terminal's, of its 256 */
};

typedef VEC(struct piece) vec_pieces;

/*
 * Adds what the band's first track keeps in `window`. O(columns * log events); a `column_ns` of 0
 * gives every event.
 */
void pieces_of_band(vec_pieces *pieces, const struct band *band, struct span window,
                    int64_t column_ns);

/* The same for a lane of samples. Its pieces have no events. */
void pieces_of_metric(vec_pieces *pieces, const struct lanes *lanes, const struct lane *lane,
                      struct span window, int64_t column_ns);
