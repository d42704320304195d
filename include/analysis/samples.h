/* The CPU or Python samples that a question is about, and their sums. */
#pragma once

#include "analysis/flame.h"
#include "analysis/selection.h"
#include "trace/call_stacks.h"

/* The samples of one thread that have one stack. */
struct sample_count {
    uint32_t stack;
    uint32_t thread; /* in the stacks' `threads` */
    int64_t samples;
    int64_t waiting; /* of those */
    int64_t time_ns; /* of the first, on the trace's clock */
};

/* Counts of one file's samples. A zeroed one with its profile and stacks set is empty. */
struct file_samples {
    const struct profile *profile;
    const struct call_stacks *stacks;
    MAP(struct sample_count) counts;
    int64_t samples;
};

/* Counts the samples in a span of the trace's clock. O(log samples + those). */
void file_samples_add(struct file_samples *file, struct span span);

struct sample_query {
    const struct trace *trace;
    const struct scope *scope;
    enum stack_source source;
    bool only_idle; /* keeps those that were taken in a gap of a GPU */
    const struct load_options *load;
};

struct sample_set {
    VEC(struct file_samples) files;
    int64_t samples;
    int64_t recorded; /* in the files, whatever the scope; */
    int64_t skipped;  /* and these two are as in struct call_stacks */
    int64_t without_payload;
    int64_t beside_gpu_work;  /* in scope, but before a GPU's first work or after its last */
    int64_t without_callers;  /* of `samples`: those whose stack is one frame */
    bool is_idleness_unknown; /* only idle time is asked for, and no GPU in scope has work */
};

/*
 * The scope's time and ranges say when a sample counts, on any thread of any process. Its filter
 * keeps the stacks with a function or a module of that name. Free the set either way.
 */
bool sample_set_make(struct sample_set *set, const struct sample_query *query, struct error *error);
void sample_set_free(struct sample_set *set);

bool trace_has_stacks(const struct trace *trace, enum stack_source source);

/* In the order of the choices of --by. */
enum sample_grouping {
    SAMPLES_BY_FUNCTION,
    SAMPLES_BY_MODULE,
    SAMPLES_BY_THREAD,
    SAMPLES_BY_PROCESS,
    SAMPLES_BY_NAME, /* of a function and its module, whose lines may differ between runs */
};

struct sample_sum {
    char *name;
    const char *module; /* of a function; else NULL */
    int64_t self;       /* samples whose innermost frame it is */
    int64_t total;      /* samples that have it anywhere, each once */
    int64_t waiting;    /* of `self` */
    /* The largest part of `self`, or else of `total`. */
    const struct file_samples *file;
    const struct sample_count *example;
    uint32_t line; /* of that; or 0 */
};

typedef VEC(struct sample_sum) vec_sample_sums;

/* The most self samples first. They point into the set. */
vec_sample_sums samples_sum(const struct sample_set *set, enum sample_grouping grouping);
void sample_sums_free(vec_sample_sums *sums);

/* A finished flame that counts samples: under their threads, or from their innermost frames up. */
void flame_of_samples(struct flame *flame, const struct sample_set *set, bool is_bottom_up);
