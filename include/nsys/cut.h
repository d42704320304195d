/* A small export of chosen events, with nothing else of the original that could be private. */
#pragma once

#include "base/bits.h"
#include "trace/format.h"

struct cut {
    const struct profile *profile;
    const uint64_t *kept;     /* a bit for each event */
    const uint64_t *whole;    /* those of them whose starts are not moved to the window's */
    struct span window;       /* on the profile's own clock; what touches it is clipped to it */
    struct span sampled;      /* the time whose CPU and Python samples are kept; on that clock */
    const struct span *known; /* for each GPU, the time that the cut stands for; on that clock */
    const char *steps;        /* for the profile's `cut_steps`; or NULL */

    vec_text left_out; /* filled in: the tables that are not copied */
    int64_t rows;
};

/* The file appears whole or not at all. */
bool cut_write(struct cut *cut, const char *path, const struct load_options *options,
               struct error *error);
