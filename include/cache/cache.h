/* The user's cache of indexes, exports and results. Any of it may be removed at any time. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/progress.h"
#include "trace/trace.h"

struct cache_entry {
    char *path;
    const char *kind; /* "index", "export", "result" or "unfinished" */
    char *source;     /* the profile that an index is of, or NULL */
    int64_t bytes;
    int64_t used_ns; /* on the wall clock */
};

typedef VEC(struct cache_entry) vec_cache;

/* The least recently used first. */
vec_cache cache_list(void);
void cache_list_free(vec_cache *entries);
bool cache_remove(const struct cache_entry *entry, struct error *error);

/* $NSYSCOPE_CACHE_LIMIT, or the default. Fails, and gives the default, where that is no size. */
bool cache_limit(int64_t *bytes, struct error *error);

/* Writes the indexes of freshly loaded profiles, on a thread of its own. Zeroed, it is idle. */
struct cache_writer {
    const struct trace *trace;
    struct progress progress;
    pthread_t thread;
    bool is_running;
};

void cache_writer_start(struct cache_writer *writer, const struct trace *trace);

/* Waits for it, after telling it to give up if `abandon`. Must come before the trace is freed. */
void cache_writer_finish(struct cache_writer *writer, bool abandon);
