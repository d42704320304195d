#include "view/pieces.h"

#include <math.h>

#include "trace/metric.h"
#include "view/theme.h"

static const struct theme theme = {.colours = 256};

static int eighths_of(double share)
{
    return CLAMP((int)ceil(share * 8), 1, 8);
}

static int colour_of(struct event event)
{
    return theme_ink(&theme, event, false).foreground - 1;
}

/* Neighbours that would look alike become one. */
static void add_crowd(vec_pieces *pieces, struct piece piece)
{
    struct piece *last = pieces->count ? vec_last(pieces) : NULL;
    if (last && last->is_crowd && last->span.end_ns == piece.span.start_ns &&
        last->colour == piece.colour && last->eighths == piece.eighths)
        last->span.end_ns = piece.span.end_ns;
    else
        vec_push(pieces, piece);
}

void pieces_of_band(vec_pieces *pieces, const struct band *band, struct span window,
                    int64_t column_ns)
{
    struct track whole = band_track(band, 0, true);
    struct track track = track_within(&whole, window);
    for (uint32_t slice = track_next(&track, track.first); slice != NONE;) {
        struct span span = track_span(&track, slice);
        uint32_t next = track_next(&track, slice + 1);
        struct span column = span;
        if (span_length(span) < column_ns) {
            /* Columns are counted from time 0, so that panning does not make them flicker. */
            column.start_ns -= (span.start_ns % column_ns + column_ns) % column_ns;
            column.end_ns = column.start_ns + column_ns;
        }
        if (span_length(span) >= column_ns || next == NONE ||
            track_span(&track, next).start_ns >= column.end_ns) {
            struct event event = band_event(band, &track, slice);
            vec_push(pieces, (struct piece){span, event, false, 8, colour_of(event)});
            slice = next;
            continue;
        }
        struct coverage own = track_coverage(&track, column);
        struct event event = band_event(band, &track, own.longest == NONE ? slice : own.longest);
        add_crowd(pieces, (struct piece){column, event, true,
                                         eighths_of((double)own.covered_ns / (double)column_ns),
                                         colour_of(event)});
        /* The last to start in the column may run on far beyond it. */
        uint32_t after = track_seek(&track, column.end_ns);
        slice = track_next(&track, after - (track_span(&track, after - 1).end_ns > column.end_ns));
    }
}

void pieces_of_metric(vec_pieces *pieces, const struct lanes *lanes, const struct lane *lane,
                      struct span window, int64_t column_ns)
{
    int colour = theme_activity(&theme, ACTIVITY_LAUNCH).foreground - 1;
    for (int64_t start_ns = window.start_ns; start_ns < window.end_ns; start_ns += column_ns) {
        struct span column = {start_ns, start_ns + column_ns};
        struct metric_mean mean =
            metric_mean(lane_subset(lanes, lane)->profile, lane->owner, lane_metric(lane), column);
        if (mean.samples && mean.share > 0)
            add_crowd(pieces,
                      (struct piece){column, NO_EVENT, true, eighths_of(mean.share), colour});
    }
}
