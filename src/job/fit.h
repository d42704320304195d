/*
 * The shift that lays the ends of one rank's calls on another's. Steps repeat, and a shift by a
 * whole step nearly fits too; but only nearly, as no two steps take quite the same time.
 */
#pragma once

#include "stages.h"

/* Ends that agree this well are of one collective, and not of two groups in lockstep. */
#define EXACT_FIT_NS (12 * MICROSECOND_NS)

/* Fewer ends than this can agree exactly by chance, among all the shifts that are tried. */
enum { BEYOND_CHANCE = 6 };

/* Ends that agree this well are no chance, though they may be of groups in lockstep. */
#define CLOSE_FIT_NS (40 * MICROSECOND_NS)

/* The calls of a reference, and those of a member whose clock is fitted to them. Neither is empty.
 */
struct call_pair {
    struct digest_records reference;
    struct digest_records own;
    int64_t prior_ns; /* from its clock to the reference's, by the start times */
};

struct fit {
    int64_t shift_ns;
    int64_t misfit_ns; /* INT64_MAX for no fit */
};

/* Tries the prior, and the shifts to `reach` of the reference's calls on either side of it. */
struct fit fit_find(const struct call_pair *pair, size_t reach);

/*
 * By how much a fit differs from the prior, or 0 if by less than `least_ns`; and how far 95% of the
 * ends are from that. It looks at the whole capture, so drift shows.
 */
struct file_clock fit_polish(const struct call_pair *pair, int64_t shift_ns, int64_t least_ns);
