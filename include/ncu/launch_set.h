/* Nsight Compute reports side by side, and the few things that are said of a launch everywhere. */
#pragma once

#include "ncu/report.h"

/* The launches of one or more reports, numbered through. A zeroed set is empty. */
struct launch_set {
    VEC(struct ncu_report *) reports;
    VEC(struct ncu_launch *) launches;
};

/* A report, or all those in a folder. */
bool launch_set_add(struct launch_set *set, const char *path, struct error *error);
void launch_set_free(struct launch_set *set);

/* "outer › inner", or with another separator. */
void launch_add_path(struct buffer *out, const struct ncu_launch *launch, const char *separator);

/* "64×48×1". */
struct short_text launch_shape(const uint64_t sides[3]);

/* "1.35 ms", "46.4%", "2.51 TB/s". */
struct short_text metric_text(double value, const char *unit);

#define METRIC_DURATION "gpu__time_duration.sum"
#define METRIC_COMPUTE "sm__throughput.avg.pct_of_peak_sustained_elapsed"
#define METRIC_MEMORY "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"
#define METRIC_OCCUPANCY "sm__warps_active.avg.pct_of_peak_sustained_active"

/* "compute-bound", "memory-bound", "latency-bound" or "balanced"; NULL without throughputs. */
const char *launch_bound(struct ncu_launch *launch);

/* The advice with the largest estimated gain, those for the whole kernel first; or NULL. */
const struct ncu_advice *launch_best_advice(struct ncu_launch *launch);

enum { PRECISIONS = 3 };

/* All rates are per second. */
struct roofline {
    double peak_bytes;
    double bytes;
    size_t count;
    struct roof {
        const char *precision;
        double peak_flops;
        double flops;
        double intensity; /* FLOP/byte */
    } roofs[PRECISIONS];
};

/* The roofline has no roofs where the counters were not collected. */
struct roofline launch_roofline(struct ncu_launch *launch);

#define ROOFLINE_LACK "not collected: ncu --section SpeedOfLight_RooflineChart, or --set full"
