/*
 * Counters: values that were sampled over time, such as a GPU's SM activity. A reader has a table
 * of struct counter, and adds a series for each owner that has points. Lanes come from the series.
 */
#pragma once

#include "base/number.h"
#include "trace/track.h"

struct profile;

enum counter_unit { COUNTER_PERCENT, COUNTER_BYTES };
enum counter_owner { COUNTER_OF_GPU, COUNTER_OF_PROCESS };

enum counter_summing {
    SUMMING_MEAN, /* a point stands for the time since the one before; those of one moment add up */
    SUMMING_PEAK, /* a point is a level that holds until the next, and a window has the highest */
};

/* It has no pointer, as each series has a copy, also in a cached index. */
struct counter {
    char key[24]; /* for output and sessions */
    char name[24];
    enum counter_unit unit;
    enum counter_owner owner;
    enum counter_summing summing;
    int64_t maximum; /* fills a lane, and no point exceeds it; 0 to fill with the highest point */
};

/* In a profile, a point of SUMMING_MEAN has the sum of its series up to and with itself. */
struct counter_point {
    int64_t time_ns;
    int64_t value;
};

typedef VEC(struct counter_point) vec_counter_points;

struct counter_series {
    struct counter counter;    /* its maximum is never 0 */
    uint32_t owner;            /* an index of a GPU or a process */
    struct index_range points; /* in the profile's `counter_points` */
    uint32_t first_peak;       /* of SUMMING_PEAK: its tree of maxima in `counter_peaks` */
};

/* Takes the points over. They may be in any order, and none is negative. No points, no series. */
void counter_add_series(struct profile *profile, const struct counter *counter, uint32_t owner,
                        vec_counter_points *points);

static inline bool series_is_of(const struct counter_series *series, enum counter_owner kind,
                                uint32_t owner)
{
    return series->counter.owner == kind && series->owner == owner;
}

/* Some points of a series, summed up. It is all zero where there are none. */
struct counter_reading {
    uint32_t points;
    double value; /* in the counter's unit */
    double share; /* of its maximum */
};

/* The reading for a window, also one that lies between two points. O(log points). */
struct counter_reading counter_read(const struct profile *profile,
                                    const struct counter_series *series, struct span window);

/* The reading during a track's slices, within a window. O(slices × log points). */
struct counter_reading counter_read_during(const struct profile *profile,
                                           const struct counter_series *series,
                                           const struct track *track, struct span window);

/* "58%", "4.19 MB". Empty for a reading without points. */
struct short_text counter_text(const struct counter *counter, struct counter_reading reading);
