/*
 * Events as they are kept in a session. An event is stored by what it is and when it
 * was, never by its number, so that it is found again whatever changes in the index.
 */
#pragma once

#include "base/document.h"
#include "trace/range_tree.h"
#include "trace/trace.h"

/* Each `store` sets its own keys in `object`, and leaves the others. */
void store_span(json_t *object, struct span span);
bool restore_span(const json_t *object, struct span *span);
bool restore_time(const json_t *object, const char *key, int64_t *time_ns);

/* Who a thread, a stream or a GPU is. They give NONE where the profile has no such one. */
void store_thread(json_t *object, const struct profile *profile, uint32_t thread);
uint32_t restore_thread(const json_t *object, const struct profile *profile);
void store_stream(json_t *object, const struct profile *profile, uint32_t stream);
uint32_t restore_stream(const json_t *object, const struct profile *profile);
uint32_t restore_gpu(const json_t *object, const struct profile *profile);

/* By "rank", which is 0 where it is not there. NULL where there is no such file. */
const struct profile *restore_profile(const json_t *object, const struct trace *trace);

/* A new object, or null for no event. */
json_t *store_event(struct event event);
struct event restore_event(const json_t *object, const struct trace *trace);

/* A node of the range tree, also a heading. */
json_t *store_node(const struct profile *profile, uint32_t node);
uint32_t restore_node(const json_t *object, const struct trace *trace);
