/*
 * Events of one name: the next in time, and the one at the same place in another step. Kernels go
 * by their whole names, and ranges and marks by their merged ones, so "step 3" and "step 4" are
 * namesakes.
 */
#pragma once

#include "analysis/selection.h"
#include "base/progress.h"
#include "base/sort.h"
#include "steps/iterations.h"

/* The kept events of one name on one GPU or thread, and a place among them. */
struct namesakes {
    const struct profile *profile;
    vec_keyed all;  /* ids, in order of time */
    uint32_t index; /* NONE for no place */
};

/*
 * Finds the kept namesake after or before `from`. Past the end of a GPU or a thread, that is the
 * first on the next one that has any, or the last on the one before. Where there is none, it
 * returns false, and the place is that of `from`. O(the events of each GPU or thread looked at).
 */
bool namesakes_find(struct namesakes *namesakes, const struct selection *selection,
                    struct event from, bool forward);
void namesakes_free(struct namesakes *namesakes);

/* The one at the place; or no event. */
static inline struct event namesakes_current(const struct namesakes *namesakes)
{
    if (namesakes->index >= namesakes->all.count)
        return NO_EVENT;
    return (struct event){namesakes->profile, namesakes->all.at[namesakes->index].item};
}

/* "The third gemm on stream 7", which can be looked for in any step. */
struct occurrence {
    struct event example;
    uint32_t step;      /* that owns the example */
    uint32_t index;     /* among the step's namesakes on that stream or thread, in order of time */
    uint32_t count;     /* of those */
    bool is_own_thread; /* the step runs on the example's thread, and not just in its process */
};

/* False for an event that no step owns. These two ignore any filter, and are O(the step). */
bool occurrence_of(struct occurrence *occurrence, const struct iterations *iterations,
                   struct event event);

/* No event where the step has too few of that name. */
struct event occurrence_in(const struct occurrence *occurrence, const struct iterations *iterations,
                           uint32_t step);

/* How long an event takes each time that it comes. */
struct trend {
    /* Of its occurrence in each step; or where no step owns it, of each of its namesakes. */
    vec_i64 ns; /* negative where a step lacks it, or where it was never closed */
    bool is_by_step;
    struct occurrence occurrence; /* if it is by step */
    uint32_t own;                 /* the event's own place in `ns` */
    uint32_t known;               /* how many are not negative; without any, the rest is void */
    uint32_t shortest;            /* these two are places in `ns` */
    uint32_t longest;
    int64_t median_ns;
};

/* O(the events of its GPU or thread). Cancelling `progress`, which may be NULL, cuts it short. */
void trend_make(struct trend *trend, const struct iterations *iterations, struct event event,
                const struct progress *progress);
void trend_free(struct trend *trend);

/* Makes it the trend of `event`, if that is its occurrence in another step. O(the step). */
bool trend_move_to(struct trend *trend, const struct iterations *iterations, struct event event);

/* Of a run of places, the known one that is farthest from the median; or NONE. */
uint32_t trend_most_unusual(const struct trend *trend, struct index_range run);
