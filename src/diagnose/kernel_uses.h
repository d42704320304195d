/* One GPU's kernels in order of time, and what is avoidable in each. */
#pragma once

#include "time_budget.h"

struct kernel_use {
    uint32_t id;
    uint32_t step;   /* a steady one, or NONE */
    int64_t ns;      /* the part that no earlier compute covers */
    int64_t jump_ns; /* by which it is slower than equal launches */
    struct kernel_class class;
    uint8_t account;  /* enum account */
    bool has_company; /* another kernel runs beside it */
};

struct kernel_uses {
    const struct profile *profile;
    VEC(struct kernel_use) all;
};

/* Sets each kernel's account, by its class and by its neighbours in its stream. */
void kernel_uses_sort_out(struct kernel_uses *uses, const struct habits *habits,
                          uint32_t multiprocessors);

/* Sets each kernel's `jump_ns`. */
void kernel_uses_find_jumps(struct kernel_uses *uses, const struct iterations *iterations);

/* The number of blocks in a kernel's grid; 0 where the grid was not recorded. */
uint64_t kernel_blocks(const struct event_class *kernel);
