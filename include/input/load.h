/* Loading one profile or a whole job, from the cache or through the reader of its format. */
#pragma once

#include "session/session.h"
#include "trace/format.h"
#include "trace/trace.h"

/*
 * `known` is the file's identity if the caller has read it, or NULL. A file is hashed again only
 * if it may have changed since. Returns NULL on failure, and for a file that changes meanwhile.
 */
struct profile *input_load(const char *path, const struct identity *known,
                           const struct load_options *options, struct error *error);

/* Loads a session's profiles. An empty one stands in for each that fails, unless all do. */
bool input_load_job(struct trace *trace, const struct session *session,
                    const struct load_options *options, struct error *error);

/*
 * A rough stretch of the session's first profile, for a first look while it all loads. NULL where
 * the whole is soon there, as its files are under `least_bytes` or its index is cached.
 */
struct profile *input_load_preview(const struct session *session, int64_t least_bytes,
                                   const struct load_options *options);

/* A profile without events. `failure` says why its file cannot be read, or is NULL. */
struct profile *input_empty_profile(const char *path, const char *failure);
