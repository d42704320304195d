/*
 * When a GPU is idle, and which range the host is in meanwhile. A gap is a time with no work on any
 * of its streams. graph/reasons.h says why there is none.
 */
#pragma once

#include "analysis/stretch.h"

struct gap {
    struct span span; /* the part in scope */
    struct span whole;
    struct event before; /* the work that ends at its start, and the work that ends it */
    struct event next;   /* at the edge of a cut, one of the two is no event */
};

/* Work beside the gap, which tells its profile, process and GPU. */
static inline struct event gap_neighbour(const struct gap *gap)
{
    return gap->next.profile ? gap->next : gap->before;
}

/* The call that launched the work that ends it; or no event. */
static inline struct event gap_launch(const struct gap *gap)
{
    return gap->next.profile ? event_link(gap->next) : NO_EVENT;
}

/* The gaps of one GPU that touch a stretch, in order. */
struct gap_walk {
    const struct profile *profile;
    struct track work;
    uint32_t slice;
    struct span stretch;
    struct span known;
};

struct gap_walk gap_walk_begin(const struct profile *profile, uint32_t gpu, struct span stretch);
bool gap_walk_next(struct gap_walk *walk, struct gap *gap);

/* Remembers where it last looked, so that gaps in order of time cost O(1) each. */
struct explainer {
    const struct profile *profile;
    uint32_t *hints;  /* for each track */
    uint32_t wrapped; /* the range that was last asked about, and its outermost wrapper */
    uint32_t wrapper;
    vec_u32 found; /* the events that the last question was about */
};

struct explainer explainer_new(const struct profile *profile);
void explainer_free(struct explainer *explainer);

/*
 * The events at a time on the tracks of one role of a thread. Lowers `*until_ns` to when that
 * answer next changes. The answer lasts until the next question.
 */
const vec_u32 *explainer_events_at(struct explainer *explainer, struct index_range tracks,
                                   int64_t time_ns, int64_t *until_ns);

/* The thread that launched the next work; or where that is not known, its process's main one. */
uint32_t gap_awaited_thread(const struct gap *gap);

/*
 * The launching thread's innermost range that covers more than half of the gap; or else the one
 * that covers most; or no event. A range that merely wraps it stands in for it, as the user's own
 * does for a library's.
 */
struct event gap_range(struct explainer *explainer, const struct gap *gap);
