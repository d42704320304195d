/* What a GPU could do at most. */
#pragma once

#include "trace/event.h"

struct occupancy {
    double share;        /* of a multiprocessor's warps that the kernel can keep resident */
    const char *limiter; /* "warps", "registers", "shared memory" or "blocks"; NULL if unknown */
};

/* Theoretical occupancy, with all of the shared memory that the driver could set aside. */
struct occupancy hardware_occupancy(const struct device *device, const struct event_class *kernel);

/* The same on the GPU that ran it. */
struct occupancy kernel_occupancy(struct event kernel);

/* Dense BF16 FLOP/s by the maker's data sheet; 0 for a model that is not known here, or NULL. */
double hardware_peak_flops(const char *model);
