/* The figures of a row of the tree, which `tree` and `branches` both give. */
#pragma once

#include "analysis/tree.h"

#define TREE_COLUMNS                                                                        \
    {"count", "count", VALUE_COUNT, false}, {"start_ns", "start", VALUE_TIME, false},       \
        {"cpu_ns", "CPU", VALUE_DURATION, false}, {"gpu_ns", "GPU", VALUE_DURATION, false}, \
    {                                                                                       \
        "kernels", "kernels", VALUE_COUNT, false                                            \
    }

#define TREE_VALUES(row)                                                                        \
    value_of((row).count), value_of((row).start_ns), value_if((row).cpu_ns >= 0, (row).cpu_ns), \
        value_if((row).work_known, (int64_t)(row).work.gpu_ns),                                 \
        value_if((row).work_known, (row).work.kernels)
