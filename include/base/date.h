/* Calendar dates, from seconds since 1970. The text is empty for one that cannot be written. */
#pragma once

#include <time.h>

#include "base/number.h"

struct short_text date_local(time_t seconds); /* 2026-05-26 09:58 */
struct short_text date_utc(time_t seconds);   /* 2026-05-26T07:58:50Z */

/* A clock for timeouts, which never jumps. A signal handler may read it. */
static inline int64_t date_steady_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
