/* A small profile of chosen events, with nothing else of the original that could be private. */
#pragma once

#include "base/bits.h"
#include "trace/format.h"

struct cut {
    const struct profile *profile;
    const uint64_t *kept;     /* a bit for each event; NULL for all */
    const uint64_t *whole;    /* those of them whose starts are not moved to the window's */
    struct span window;       /* on the profile's own clock; what touches it is clipped to it */
    struct span sampled;      /* the time whose CPU and Python samples are kept; on that clock */
    const struct span *known; /* for each GPU, the time that the cut stands for; on that clock */
    const char *steps;        /* for the profile's `cut_steps`; or NULL */

    vec_text left_out; /* filled in: the tables that are not copied */
    int64_t rows;
};

/* All of a profile, which is then no excerpt. */
#define CUT_OF_ALL(all) ((struct cut){.profile = (all), .window = SPAN_ALL, .sampled = SPAN_ALL})
