/* The ranges that lie directly in some others, by family. */
#pragma once

#include "loops.h"

struct range_family {
    uint32_t text; /* its masked name */
    enum range_role role;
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

typedef VEC(struct range_family) vec_families;

/* Leaves out operators and libraries, and looks through the profiler's own ranges. */
vec_families range_level_read(struct range_reader *reader, const uint32_t *parents, size_t count);
void range_level_free(vec_families *families);
