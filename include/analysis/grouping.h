/* Events gathered under keys, as the rows of a report are. A zeroed grouping is empty. */
#pragma once

#include "analysis/selection.h"
#include "base/sort.h"
#include "base/statistics.h"

struct group {
    int64_t count;
    int64_t total;        /* of what counts of each event: the part in the scope's window */
    struct event largest; /* the one with the largest value, which stands for the group */
    int64_t largest_value;
    int64_t sums[4]; /* the caller's */
};

struct grouping {
    struct interner keys;
    VEC(struct group) groups;
    struct series values;
    vec_keyed order; /* what grouping_by_total() has lent */
};

/* The number of the group with that key, which is made if it is new. */
uint32_t grouping_find(struct grouping *grouping, const void *key, size_t size);

/* The group of a number that has been handed out. */
__attribute__((returns_nonnull)) const struct group *grouping_at(const struct grouping *grouping,
                                                                 uint32_t group);

/* Makes the group too, where its number comes straight from `keys`. */
struct group *grouping_add(struct grouping *grouping, uint32_t group, struct event event,
                           int64_t value, int64_t counted);

/* Its whole duration is the value, and the part in the window counts. */
static inline struct group *grouping_add_time(struct grouping *grouping, uint32_t group,
                                              const struct subset *subset, uint32_t id)
{
    struct event event = {subset->profile, id};
    return grouping_add(grouping, group, event, span_length(event_span(event)),
                        subset_time_of(subset, id));
}

enum measure {
    MEASURE_TIME,        /* as grouping_add_time() does */
    MEASURE_TIME_INSIDE, /* the part in the window is the value too */
    MEASURE_WORK,        /* as MEASURE_TIME, with the exclusive time in the first of the sums */
    MEASURE_BYTES,
};

/*
 * Groups the kept events of the kinds that have a bit in `kinds`, under the text that `add_key`
 * gives. That is asked once for each event class, unless its name has counters.
 */
struct grouping grouping_of_kinds(const struct selection *selection, unsigned kinds,
                                  void (*add_key)(struct buffer *key, struct event event),
                                  enum measure measure);

/* Lends the groups' numbers as items: the largest total first, then the largest count. */
vec_keyed grouping_by_total(struct grouping *grouping);
int64_t grouping_total(const struct grouping *grouping);

void grouping_free(struct grouping *grouping);
