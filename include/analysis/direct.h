/*
 * Direct attribution, which is all that `nsys stats` knows: work belongs to every range of the
 * launching thread that holds the whole launch call. Nothing is inferred, as it is in the
 * range tree. Only the work and the ranges that the scope's tree keeps have a part in it.
 */
#pragma once

#include "analysis/selection.h"

/* A range owns a run of kernels. It has several such runs where some in between are not its own. */
struct ownership {
    uint32_t range;  /* NONE for kernels that no range owns */
    uint32_t thread; /* NONE for kernels without a launch */
    struct index_range kernels;
};

struct direct_owners {
    vec_u32 kernels;           /* those without a launch, and then thread by thread as launched */
    VEC(struct ownership) all; /* by their first kernel, and then the outer range first */
    int64_t too_deep;          /* how many kernels were launched in over DEPTH_LIMIT open ranges */
};

/* The limit on depth applies to the ranges that are open as a launch begins. */
struct direct_owners direct_owners_of(const struct subset *subset);
void direct_owners_free(struct direct_owners *owners);

/* A range that owns work. Its parent is the shortest such range around it. */
struct range_projection {
    struct span span; /* from the first start to the last end of its work */
    uint32_t range;
    uint32_t operations;
    uint32_t level;
    uint32_t children;
};

typedef VEC(struct range_projection) vec_projections;

/* Thread by thread, in order of start. O(n log n), with no limit on depth. */
vec_projections direct_projections_of(const struct subset *subset);
