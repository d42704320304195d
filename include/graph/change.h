/* What a what-if changes: events that are picked by name, each set with a factor on its time. */
#pragma once

#include "graph/replay.h"

enum { MOST_SCALINGS = 32, LARGEST_FACTOR = 1000 };

struct scaling {
    char *pattern;
    double factor;
    bool is_of_launched;   /* it scales the GPU work that its ranges launch, and not the host */
    uint32_t rank;         /* whose work alone it scales; or NONE */
    VEC(vec_bits) classes; /* by file */
    VEC(vec_bits) events;  /* by file: ranges that match by their counters */
    int64_t counts[EVENT_KINDS]; /* of what it scaled when it was last applied */
};

/* A zeroed one changes nothing. */
typedef VEC(struct scaling) vec_scalings;

/* Reads "0.5", "50%" or "1/8". */
bool factor_parse(const char *text, double *factor, struct error *error);

/* Adds "PATTERN=FACTOR". Fails for a pattern that matches nothing, and gives the nearest names. */
bool scalings_add(vec_scalings *scalings, const struct trace *trace, const char *text, bool regex,
                  struct error *error);
void scalings_free(vec_scalings *scalings);

/* Scales a schedule that is still to be replayed. Where two scale one thing, their factors
 * multiply. */
void scalings_apply(vec_scalings *scalings, struct schedule *schedule);
