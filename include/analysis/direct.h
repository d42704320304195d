/*
 * Direct attribution, which is all that `nsys stats` knows: work belongs to every range of the
 * launching thread that holds the whole launch call. Nothing is inferred, as it is in the outline.
 */
#pragma once

#include "analysis/selection.h"

struct owner {
    struct span span;
    uint32_t range;
    uint32_t order; /* counts up through a thread's ranges, from 1 */
    uint32_t tag;   /* the caller's, for as long as the range is open; NONE at first */
};

struct ownership {
    struct event work;
    uint32_t thread;             /* NONE for work without a launch */
    struct owner *const *owners; /* by start, and then the longer first */
    size_t count;
};

/* Calls `take` for each piece of work that the scope's tree keeps, thread by thread as launched. */
void direct_each(const struct subset *subset,
                 void (*take)(void *context, const struct ownership *ownership), void *context);
