/* What one thread launched, as tokens: one for each launch call, and one for each wait. */
#pragma once

#include "repeats.h"
#include "trace/event.h"

struct launch_sequence {
    struct sequence sequence; /* weighed by GPU time; all but compute counts a thousandth */
    const struct profile *profile;
    uint32_t thread; /* or NONE */
    vec_u32 places;  /* where each token's work starts in the profile's `launched`; then the end */
};

void launch_sequence_init(struct launch_sequence *launches, const struct profile *profile,
                          uint32_t thread, struct index_range launched);
void launch_sequence_free(struct launch_sequence *launches);

/* The first and the last work of a part; no event where it only waits. */
struct event launch_sequence_first(const struct launch_sequence *launches, struct index_range part);
struct event launch_sequence_last(const struct launch_sequence *launches, struct index_range part);

/* What a part of the sequence has. */
struct launch_traits {
    uint32_t kernels;
    int64_t compute_ns;
    uint32_t graphs;
    bool has_product; /* a matrix product, a convolution or attention */
    uint32_t waits;   /* for the GPU, or for a copy from it */
    bool uploads;
};

struct launch_traits launch_sequence_traits(const struct launch_sequence *launches,
                                            struct index_range part);
