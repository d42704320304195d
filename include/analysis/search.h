/* The events in a selection that also match a pattern, in order of time. */
#pragma once

#include "analysis/selection.h"
#include "trace/merge.h"

struct search {
    const struct selection *selection;
    VEC(vec_bits) found; /* by file */
    struct merge merge;
    int64_t count;
};

/* An empty pattern matches all. `kinds` has a bit for each event_kind that is wanted. */
bool search_init(struct search *search, const struct selection *selection, const char *pattern,
                 bool regex, unsigned kinds, struct error *error);
void search_free(struct search *search);

/* No event at the end. */
struct event search_next(struct search *search);
