/*
 * Which stream and which CUDA event a call was about: what the dependency graph needs to know of
 * records, stream waits and synchronisations. A call is missing here where its file does not say.
 */
#pragma once

#include "trace/event.h"

/* The call's entry in its profile's `stream_calls`; or NULL. O(log n). */
const struct stream_call *stream_call_of(struct event call);
