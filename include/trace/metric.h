/* A GPU's sampled hardware counters. */
#pragma once

#include "trace/profile.h"

/* "sm_active", for output and sessions; and "SM active". */
const char *metric_key(enum metric metric);
const char *metric_name(enum metric metric);

struct metric_mean {
    uint32_t samples;
    double share; /* from 0 to 1, where there are samples */
};

/*
 * The mean of the samples in a window. A sample stands for the time since the one before, so a
 * window between two samples has the later one. O(log samples).
 */
struct metric_mean metric_mean(const struct profile *profile, uint32_t gpu, enum metric metric,
                               struct span window);

/*
 * The mean of the samples that were taken during the slices of a track, within a window. A slice
 * between two samples adds nothing. O(slices × log samples).
 */
struct metric_mean metric_mean_during(const struct profile *profile, uint32_t gpu,
                                      enum metric metric, const struct track *track,
                                      struct span window);
