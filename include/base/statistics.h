/* Measurements in numbered groups, and what can be said of each group's. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "base/sort.h"

/* With a count of 0, the rest means nothing. */
struct statistics {
    int64_t count;
    int64_t total;
    int64_t least;
    int64_t most;
    int64_t p95; /* the least value that 95% of them do not exceed */
    double mean;
    double median;    /* of an even count, the mean of the middle two */
    double deviation; /* of a sample, and 0 for one value */
    const int64_t *sorted;
};

/* Sorts the values. The result points at them. */
struct statistics statistics_of(int64_t *values, size_t count);

/* The same for keys that each count as often as their item says. `sorted` is then NULL. */
struct statistics statistics_of_repeats(struct keyed *values, size_t count);

/* Sorts the values. Of an even count, it is halfway between the middle two; of none, -1. */
int64_t median_of(int64_t *values, size_t count);

/* The least value that `percent` of the values do not exceed. The count must not be 0. */
static inline int64_t statistics_percentile(const struct statistics *statistics, int64_t percent)
{
    return statistics->sorted[(statistics->count * percent + 99) / 100 - 1];
}

/* A row of bars over equal ratios from the least value to the most. */
void statistics_add_histogram(struct buffer *out, const struct statistics *statistics);

/* A bar for each amount, as high as its share of the largest; a dot for nothing. */
void statistics_add_bars(struct buffer *out, const int64_t *amounts, size_t count);

/* The same for one amount, on a scale that many rows share. */
const char *heat_character(int64_t amount, int64_t most);

/* A zeroed one is empty. Add all values first, and then ask. */
struct series {
    vec_u32 groups;
    vec_i64 values;
    VEC(size_t) firsts; /* of each group, once the values are in their order */
};

static inline void series_add(struct series *series, uint32_t group, int64_t value)
{
    vec_push(&series->groups, group);
    vec_push(&series->values, value);
}

/* Groups the values. series_statistics() calls it; call it first if threads will share a series. */
void series_close(struct series *series);

struct statistics series_statistics(struct series *series, uint32_t group);
void series_free(struct series *series);
