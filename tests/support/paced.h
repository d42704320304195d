/*
 * A loop whose times are round numbers. A step lasts 100 ms, of which the GPU is idle for 30.7:
 *
 *   load        0-20   nothing
 *   forward    20-50   sgemm 20-50
 *   backward   50-80   flash_bwd_kernel 50-70; on stream 21, an AllReduce 60-80
 *   optimizer  80-91   adam 80-89, and then tiny_a, tiny_b and tiny_c for 0.1 ms each
 *
 * The step's own range ends at 98. The load of step `slow` takes 80 ms longer.
 */
#pragma once

#include "support/sim.h"

#define PACED "paced.sqlite"

enum { PACED_LOSS_MS = 80, PACED_EVEN = INT32_MAX };

/* `slow` is PACED_EVEN for a run without a slow step. The first leaves the fixture open. */
void paced_open(struct fixture *fixture, int steps, int slow);
void paced_write(int steps, int slow);

static inline int64_t paced_start_ns(int step, int slow)
{
    return SECOND_NS + MS(100) * step + (step > slow ? MS(PACED_LOSS_MS) : 0);
}
