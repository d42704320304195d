/* Calendar dates, from seconds since 1970. The text is empty for one that cannot be written. */
#pragma once

#include <time.h>

#include "base/number.h"

struct word date_local(time_t seconds); /* 2026-05-26 09:58 */
struct word date_utc(time_t seconds);   /* 2026-05-26T07:58:50Z */
