/* What the name of a GPU metric says: "PCIe RX Throughput [Throughput %]". Older ones have no unit.
 */
#pragma once

#include "trace/counter.h"

struct metric_name {
    struct counter counter; /* a minor one, with a key that is made from the name */
    char bare[80];          /* the name without its unit */
    bool is_unit_guessed;   /* the name has no unit, and reads like that of a percentage */
    bool is_clock;          /* its samples are unsigned, though some exports store them signed */
    int64_t base_per_unit;  /* where samples may be in hertz or bytes a second; else 0 */
};

struct metric_name metric_name_read(const char *name);
