/*
 * Counters: values that were sampled over time, such as a GPU's SM activity. A reader describes
 * each in a struct counter, and adds a series for each owner that has points. Lanes come from the
 * series.
 */
#pragma once

#include "base/number.h"
#include "trace/track.h"

struct profile;

enum counter_unit { COUNTER_PERCENT, COUNTER_BYTES, COUNTER_NUMBER };
enum counter_owner { COUNTER_OF_GPU, COUNTER_OF_PROCESS };

enum counter_summing {
    SUMMING_MEAN, /* a point stands for the time since the one before; those of one moment add up */
    SUMMING_PEAK, /* a point is a level that holds until the next, and a window has the highest */
};

/* It has no pointer, as each series has a copy, also in a cached index. */
struct counter {
    char key[80];  /* for output and sessions */
    char name[52]; /* for a lane */
    enum counter_unit unit;
    enum counter_owner owner;
    enum counter_summing summing;
    int64_t maximum; /* fills a lane, and no point exceeds it; 0 to fill with the highest point */

    char title[80];          /* in full; empty where the name says all */
    char unit_name[32];      /* of COUNTER_NUMBER; empty where it is unknown */
    int64_t points_per_unit; /* such as a million, for MHz that are kept in hertz; 0 for 1 */
    int64_t left_out;        /* samples that made no sense */
    uint32_t is_minor;       /* its lane is hidden until it is asked for */
    uint32_t is_lower_bound; /* the true level may be higher */
};

/* The keys of the GPU metrics that mean the same whatever the export calls them. */
#define METRIC_SM "sm_active"
#define METRIC_TENSOR "tensor_active"
#define METRIC_DRAM "dram"
#define METRIC_CLOCK "gpc_clock"
#define METRIC_PCIE_RX "pcie_rx"
#define METRIC_PCIE_TX "pcie_tx"
#define METRIC_NVLINK_RX "nvlink_rx"
#define METRIC_NVLINK_TX "nvlink_tx"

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

/* Turns one or more sorted points into their running sums, with one point for each moment. */
void counter_accumulate(vec_counter_points *points);

/* Takes the points over. They may be in any order, and none is negative. No points, no series. */
void counter_add_series(struct profile *profile, const struct counter *counter, uint32_t owner,
                        vec_counter_points *points);

static inline bool series_is_of(const struct counter_series *series, enum counter_owner kind,
                                uint32_t owner)
{
    return series->counter.owner == kind && series->owner == owner;
}

/* Whether a series was sampled from a GPU's hardware. */
static inline bool series_is_metric(const struct counter_series *series)
{
    return series->counter.owner == COUNTER_OF_GPU && series->counter.summing == SUMMING_MEAN;
}

/* A GPU's series with that key, or NULL. */
const struct counter_series *counter_find(const struct profile *profile, uint32_t gpu,
                                          const char *key);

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

/* The reading during spans that do not overlap. O(spans × log points). */
struct counter_reading counter_read_in(const struct profile *profile,
                                       const struct counter_series *series, const vec_spans *spans);

/* "58%", "4.19 MB", "1,980 MHz"; a number in any other unit comes bare. Empty for a reading without
 * points. */
struct short_text counter_text(const struct counter *counter, struct counter_reading reading);
