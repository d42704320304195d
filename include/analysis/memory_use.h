/* How much of a heap is live within a scope, when that peaks, and whether it grows with the steps.
 */
#pragma once

#include "analysis/selection.h"

struct memory_use {
    const struct profile *profile;
    const struct heap *heap;
    uint32_t rank;
    struct span window;        /* the scope's time on the host */
    vec_bits counted;          /* of the heap's allocations; empty for all */
    vec_counter_points levels; /* of those, on the trace's clock */
};

typedef VEC(struct memory_use) vec_memory_uses;

/*
 * The heaps in scope: GPUs' memory first, then managed and pinned. A scope that picks events counts
 * only what they allocated. O(allocations).
 */
vec_memory_uses memory_uses_of(const struct selection *selection, const struct scope *scope);
void memory_uses_free(vec_memory_uses *uses);

/* The bytes that are live just before a moment. */
int64_t memory_before(const struct memory_use *use, int64_t time_ns);

/* The highest level in a window that exists, and the first time in it at which that holds. */
struct counter_point memory_peak(const struct memory_use *use, struct span window);

/* A step's time on the host, where memory is allocated: up to the next step, if one follows. */
struct span memory_step_span(const struct iterations *iterations, uint32_t index);

struct memory_growth {
    uint32_t steps; /* that it is judged by; with fewer than FEWEST_GROWTH_STEPS, it is unknown */
    int64_t bytes;  /* a step */
};

enum { FEWEST_GROWTH_STEPS = 2 };

/* Over the main kind's steady steps in scope. nsyscope-reports(7) has the rule. */
struct memory_growth memory_growth(const struct memory_use *use,
                                   const struct iterations *iterations, const struct scope *scope);

/* What was allocated under one path of ranges, by one kind of call on one thread. */
struct memory_site {
    const struct allocation *first;
    int64_t peak_bytes; /* live at the peak */
    int64_t peak_count;
    int64_t allocated_bytes; /* within the window */
    int64_t allocations;
    int64_t end_bytes; /* live at the window's end */
};

typedef VEC(struct memory_site) vec_memory_sites;

/* The most at the peak first. */
vec_memory_sites memory_sites(const struct memory_use *use);

/* The ranges around an allocation, with their merged names: "step # > forward". */
void allocation_add_path(struct buffer *out, const struct profile *profile,
                         const struct allocation *allocation);
