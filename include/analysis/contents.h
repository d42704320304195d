/* What the GPUs did in a stretch of time, or for an iteration. */
#pragma once

#include "analysis/selection.h"
#include "steps/iterations.h"

struct contents {
    int64_t busy_ns; /* during which any of the work ran, on any GPU */
    int64_t kernels;
    int64_t operations;
    bool is_traced; /* else the figures are unknown, not 0 */
};

/* The kept part of the work that it launched. O(that work). */
struct contents contents_of_iteration(const struct iterations *iterations, uint32_t index,
                                      const struct selection *selection);

/* "1,204 GPU operations · GPU 0 busy 58% · ...", of kept work touching a window. O(tracks). */
void contents_describe_window(struct buffer *out, const struct selection *selection,
                              struct span window);

/* "187 ms · 1.6× median", or why it has no such figures. */
void contents_describe_period(struct buffer *out, const struct iterations *iterations,
                              uint32_t index);
