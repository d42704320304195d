/* Whether step times follow a fixed cycle, as those of a loader with several workers do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The cycle's length, or 1 where there is none. A cycle must occur at least three times. */
size_t cycle_length(const int64_t *times_ns, size_t count);
