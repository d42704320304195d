/* The demo's job of four ranks on one host and two on another, of which rank 4 is slow to load. */
#pragma once

#include "support/fixture.h"
#include "support/program.h"

#define JOB                                                                                   \
    "j/rank0.sqlite", "j/rank1.sqlite", "j/rank2.sqlite", "j/rank3.sqlite", "j/rank4.sqlite", \
        "j/rank5.sqlite"

#define write_job(...) run_well("demo", "--ranks", "6", "--steps", "12", "-o", "j", __VA_ARGS__)

/* The second host's clock is this far ahead. */
#define JOB_SKEW_NS (7300 * MICROSECOND_NS)
