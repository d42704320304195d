/* Brendan Gregg's folded stacks, "a;b;c 1234", as flamegraph.pl and speedscope read them. */
#pragma once

#include <stdio.h>

#include "analysis/flame.h"

/* Each line repeats its whole stack, so without a limit the output grows with the depth squared. */
enum { FOLDED_DEEPEST = 512 };

struct folded_counts {
    int64_t lines;
    int64_t too_deep; /* frames that are left out of their stacks */
    int64_t narrowed; /* frames whose time is scaled down to fit their parent's */
};

/* A line for each distinct stack with self time, in nanoseconds. Stops once the stream fails. */
struct folded_counts folded_write(FILE *stream, const struct flame *flame);
