/* Opening Nsight Systems profiles. The input is only ever read. */
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "trace/trace.h"

struct load_options {
    int threads;
    bool use_cache;
    bool may_run_nsys;
    struct progress *progress;
    int64_t memory_bytes; /* that may be used; 0 for what the machine allows */

    int query_seconds;      /* after which the user's SQL is stopped; 0 for never */
    bool withholds_secrets; /* from that SQL: the recorded environment, command line and output */

    /* Without a cached index, only the GPU work need be read. It is then not cached. */
    bool work_suffices;

    /* Only what figures about that window of those GPUs need. Not cached. */
    bool partial;
    bool samples_whole; /* and a few launches from all over, which show what each thread is for */
    struct span window;
    vec_u32 gpus; /* none for all; borrowed */
    const int64_t
        *offsets_ns; /* of a job's files, from their own clocks to the window's; or NULL */
};

/* An export, or a report that nsys converts first. NULL on failure. */
struct profile *nsys_load(const char *path, const struct load_options *options,
                          struct error *error);

/* The files of one job. An empty profile stands in for one that fails, unless all do. */
bool nsys_load_trace(struct trace *trace, const vec_text *paths, const struct load_options *options,
                     struct error *error);
