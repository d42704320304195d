/* What long work and the thread that watches it tell each other. NULL stands for no watcher. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    _Atomic(const char *) stage; /* a string literal */
    atomic_int_fast64_t done;
    atomic_int_fast64_t total; /* 0 where it is not known */
    atomic_bool cancelled;
};

static inline void progress_begin(struct progress *progress, const char *stage, int64_t total)
{
    if (progress) {
        progress->done = 0;
        progress->total = total;
        progress->stage = stage;
    }
}

static inline void progress_advance(struct progress *progress, int64_t done)
{
    if (progress)
        progress->done += done;
}

static inline bool progress_cancelled(const struct progress *progress)
{
    return progress && progress->cancelled;
}

/* From 0 to 1, or negative where the total is not known. */
static inline double progress_share(const struct progress *progress)
{
    int64_t done = progress->done;
    int64_t total = progress->total;
    return total <= 0 ? -1 : done >= total ? 1 : (double)done / (double)total;
}
