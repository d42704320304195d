/* The table of allocations and frees, as the loader and a cut both need it. */
#pragma once

#include "trace/cut.h"

#define MEMORY_TABLE "CUDA_GPU_MEMORY_USAGE_EVENTS"

/* What a row and its allocation have in common. */
struct memory_row_key {
    int64_t pid;
    int64_t time_ns;
    int64_t address;
};

/* The keys of the rows that give a cut the whole profile's levels, for the time that it covers. */
struct interner memory_rows_of_cut(const struct cut *cut);
