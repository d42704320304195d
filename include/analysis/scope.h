/* Which part of a trace a question is about. A zeroed scope is all of it. */
#pragma once

#include "base/document.h"
#include "steps/iterations.h"
#include "trace/ranks.h"
#include "trace/trace.h"

struct scope {
    vec_u32 gpus; /* by number; none for all */
    vec_u32 ranks;
    bool trimmed;
    struct span window;
    const struct iterations *iterations; /* borrowed, where any are picked */
    struct index_range picked;
    vec_text nvtx; /* nested ranges, outermost first */
    char *filter;  /* or NULL */
    bool regex;
    int64_t min_duration_ns;
};

void scope_copy(struct scope *copy, const struct scope *scope);
void scope_free(struct scope *scope);

bool scope_equals(const struct scope *a, const struct scope *b);

/* Whether it leaves anything out, apart from its window and its iterations. */
bool scope_is_filtered(const struct scope *scope);

/* Whether it picks events by name, range or duration, and not just by where and when they ran. */
static inline bool scope_picks_events(const struct scope *scope)
{
    return scope->filter || scope->nvtx.count || scope->min_duration_ns;
}

void scope_drop_time(struct scope *scope);

/* Takes from `other` each part of the filter that `scope` has not. */
void scope_fill_in(struct scope *scope, const struct scope *other);

/* Drops the spaces around it. NULL or nothing clears the filter. */
void scope_set_filter(struct scope *scope, const char *text);

/* Fails for a GPU, a rank or a window that the trace does not have, and says what it has. */
bool scope_check(const struct scope *scope, const struct trace *trace, struct error *error);

/* Whether it is picked, and touches the window. */
bool iteration_in_scope(const struct iterations *iterations, uint32_t index,
                        const struct scope *scope);

/* Whether an iteration is steady, has a period, and lies with all of that in the scope. */
bool iteration_counts(const struct iterations *iterations, uint32_t index,
                      const struct scope *scope);

/* This scope's flags for a shell, each after a space. `with_lanes` includes GPUs and ranks. */
void scope_add_flags(struct buffer *out, const struct scope *scope, bool with_lanes);

/* Whether `number` is among `chosen`, or none is chosen. */
bool scope_allows(const vec_u32 *chosen, uint32_t number);

/* Whether it keeps any of the file's ranks. */
bool scope_has_file(const struct scope *scope, const struct profile *profile);

/* By the GPU's index in the profile. */
static inline bool scope_has_gpu(const struct scope *scope, const struct profile *profile,
                                 uint32_t gpu)
{
    return scope_allows(&scope->gpus, profile->gpus.at[gpu].number) &&
           scope_allows(&scope->ranks, profile_gpu_rank(profile, gpu));
}

/* "gemm · ≥ 50 µs · GPU 0"; nothing for a scope that keeps everything. Leaves out the window. */
void scope_describe(struct buffer *out, const struct scope *scope);

/* Sets keys in `object` for all but the window and the iterations. */
void store_filter(json_t *object, const struct scope *scope);

/* Without a trace, the ranks are left as they were stored. */
void restore_filter(const json_t *object, const struct trace *trace, struct scope *scope);
