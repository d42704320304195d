/* When the recorded critical path is on each stream, GPU and thread: what a timeline lights. */
#pragma once

#include "graph/path.h"

/* Spans in order, that do not overlap. */
struct cover {
    vec_spans spans;
    vec_i64 before_ns; /* the length of all those before each */
};

/* How much of a window it covers. O(log n). */
int64_t cover_ns(const struct cover *cover, struct span window);

enum cover_owner { COVER_STREAM, COVER_GPU, COVER_THREAD };

struct kind_cover {
    const char *kind; /* as from leg_kind() */
    struct cover cover;
};

/* A zeroed one covers no time. */
struct path_cover {
    struct span span; /* that was asked for */
    MAP(struct cover) owners;
    MAP(struct kind_cover) kinds;
};

/* The request has no steps. Fails only if it is cancelled; free the cover either way. */
bool path_cover_make(struct path_cover *path, const struct graph_request *request,
                     struct error *error);
void path_cover_free(struct path_cover *path);

/* NULL where the path is never there. A main thread has the time of its helpers too. */
const struct cover *path_cover_of(const struct path_cover *path, const struct profile *profile,
                                  enum cover_owner owner, uint32_t index);
