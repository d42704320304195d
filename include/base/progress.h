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

    /* While the work must finish, signals are noted here, and only a repeated interrupt cancels. */
    atomic_bool must_finish;
    atomic_int interrupt; /* the first signal that asked it to stop, or 0 */
    atomic_int warning;   /* SIGUSR1 or SIGUSR2, until the work has passed it on; or 0 */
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

/* Starts work that an interrupt must not cut short. False where one has come already. */
static inline bool progress_hold_interrupts(struct progress *progress)
{
    progress->must_finish = true;
    if (!progress->cancelled)
        return true;
    progress->must_finish = false;
    return false;
}

/* Ends that work. After an interrupt, the program then has a moment to say what it has kept. */
static inline void progress_release_interrupts(struct progress *progress)
{
    progress->cancelled = false;
    progress->must_finish = false;
}

/* From 0 to 1, or negative where the total is not known. */
static inline double progress_share(const struct progress *progress)
{
    int64_t done = progress->done;
    int64_t total = progress->total;
    return total <= 0 ? -1 : done >= total ? 1 : (double)done / (double)total;
}
