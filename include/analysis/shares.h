/*
 * A GPU's time by family of work. Each moment goes to one: compute hides communication, both hide
 * copies, and of two kernels the earlier has it. So the parts add up to the span.
 */
#pragma once

#include "analysis/breakdown.h"

/* A zeroed one is empty. */
struct shares {
    int64_t span_ns;
    int64_t family_ns[WORK_FAMILIES];
    int64_t left_out_ns; /* busy with work that the scope leaves out */
    int64_t idle_ns;
    bool is_estimate; /* the families are from a sample; the idle time is always exact */
};

/* Adds a stretch. Where it holds more than `most` operations, it reads about that many. */
void shares_add(struct shares *shares, struct gpu_scope on, struct span stretch, size_t most);

/* The families that have any time, the largest first. Returns how many there are. */
size_t shares_rank(const struct shares *shares, unsigned families[WORK_FAMILIES]);

/* The same time, as compute, exposed communication, exposed copies and idle time. */
struct breakdown shares_breakdown(const struct shares *shares);

/* Up to `most` GPUs from all over the scope, without any that hardly works. The caller frees them.
 */
vec_gpus shares_choose_gpus(const struct selection *selection, size_t most);
