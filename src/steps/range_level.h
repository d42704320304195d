/* The ranges that lie directly in some others, by family. */
#pragma once

#include "loops.h"

/* What is compared of one range and the next. */
struct range_figures {
    uint32_t name;
    uint32_t kernels;
    double weight;
};

/* What the search makes of a family. */
enum use { USE_OPEN, USE_STEP, USE_PARENT, USE_PART };

struct range_family {
    uint32_t text; /* its name with "#" for numbers */
    enum range_role role;
    enum use use;
    vec_u32 nodes;
    struct span extent;
    double weight; /* the GPU time that they launched, or their own time */
    int64_t kernels;
    uint32_t first_name;
    bool is_warm_up; /* by its first name */
    bool has_numbers;
    bool names_vary;
    size_t alike;    /* how many launch about what the one before them does */
    size_t restarts; /* how often the first name comes again after others, at one distance */
    size_t distance;
    struct range_figures last;
};

/* One thread's range tree, and how it is being read. */
struct range_reader {
    const struct profile *profile;
    struct interner *texts;
    uint32_t *families; /* for each event class: 0 until it is known, then its text plus one */
    bool weighs_time;
    size_t budget; /* of nodes that may still be read */
    bool has_own_ranges;
};

static inline double range_weight(const struct range_reader *reader, struct loop_range range)
{
    return reader->weighs_time ? (double)span_length(range.span) : (double)range.work.gpu_ns;
}

typedef VEC(struct range_family) vec_families;

/* Leaves out operators and libraries, and looks through the profiler's own ranges. */
vec_families range_level_read(struct range_reader *reader, const uint32_t *parents, size_t count);
