#include "base/statistics.h"

#include <math.h>

struct statistics statistics_of(int64_t *values, size_t count)
{
    if (!count)
        return (struct statistics){0};
    sort_numbers(values, count);
    size_t lower = (count - 1) / 2;
    size_t upper = count / 2;
    struct statistics statistics = {
        .count = (int64_t)count,
        .least = values[0],
        .most = values[count - 1],
        .median = ((double)values[lower] + (double)values[upper]) / 2,
        .sorted = values,
    };
    statistics.p95 = statistics_percentile(&statistics, 95);
    double above_least = 0;
    for (size_t i = 0; i < count; i++) {
        statistics.total = number_add(statistics.total, values[i]);
        above_least += (double)values[i] - (double)values[0];
    }
    statistics.mean = (double)values[0] + above_least / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - statistics.mean) * ((double)values[i] - statistics.mean);
    statistics.deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : 0;
    return statistics;
}

/* The value that has `place` others before it, with repeats counted. */
static int64_t repeat_at(const struct keyed *values, int64_t place)
{
    for (; place >= values->item; values++)
        place -= values->item;
    return values->key;
}

struct statistics statistics_of_repeats(struct keyed *values, size_t count)
{
    struct statistics statistics = {0};
    if (!count)
        return statistics;
    sort_keyed(values, count);
    statistics.least = values[0].key;
    statistics.most = values[count - 1].key;
    double above_least = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t sum = 0;
        if (__builtin_mul_overflow(values[i].key, values[i].item, &sum))
            sum = values[i].key < 0 ? INT64_MIN : INT64_MAX;
        statistics.count += values[i].item;
        statistics.total = number_add(statistics.total, sum);
        above_least += ((double)values[i].key - (double)statistics.least) * values[i].item;
    }
    int64_t all = statistics.count;
    statistics.p95 = repeat_at(values, (all * 95 + 99) / 100 - 1);
    statistics.median =
        ((double)repeat_at(values, (all - 1) / 2) + (double)repeat_at(values, all / 2)) / 2;
    statistics.mean = (double)statistics.least + above_least / (double)all;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double off = (double)values[i].key - statistics.mean;
        squares += off * off * values[i].item;
    }
    statistics.deviation = all > 1 ? sqrt(squares / (double)(all - 1)) : 0;
    return statistics;
}

int64_t median_of(int64_t *values, size_t count)
{
    if (!count)
        return -1;
    sort_numbers(values, count);
    return values[(count - 1) / 2] + (values[count / 2] - values[(count - 1) / 2]) / 2;
}

void statistics_add_bars(struct buffer *out, const int64_t *amounts, size_t count)
{
    enum { HEIGHTS = 7 }; /* so that those of neighbouring rows do not touch */
    int64_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = MAX(most, amounts[i]);
    for (size_t i = 0; i < count; i++) {
        double height = amounts[i] > 0 ? ceil(HEIGHTS * (double)amounts[i] / (double)most) : 0;
        buffer_add_character(out, height > 0 ? U'▁' + (uint32_t)height - 1 : U'·');
    }
}

void statistics_add_histogram(struct buffer *out, const struct statistics *statistics)
{
    enum { BINS = 12 };
    int64_t counts[BINS] = {0};
    double least = (double)MAX(statistics->least, 1);
    double ratio = (double)MAX(statistics->most, 1) / least;
    int64_t at = 0;
    for (int bin = 0; bin < BINS; bin++) {
        double top = least * pow(ratio, (bin + 1.0) / BINS);
        for (; at < statistics->count && (bin + 1 == BINS || (double)statistics->sorted[at] <= top);
             at++)
            counts[bin]++;
    }
    statistics_add_bars(out, counts, BINS);
}

/* A counting sort. */
void series_close(struct series *series)
{
    if (series->firsts.count)
        return;
    size_t groups = 0;
    vec_each (group, &series->groups)
        groups = MAX(groups, (size_t)*group + 1);
    vec_zeroed(&series->firsts, groups + 2);
    size_t *next = series->firsts.at + 1;
    vec_each (group, &series->groups)
        next[*group + 1]++;
    for (size_t group = 0; group < groups; group++)
        next[group + 1] += next[group];
    vec_i64 gathered = {0};
    vec_zeroed(&gathered, series->values.count);
    for (size_t i = 0; i < series->values.count; i++)
        gathered.at[next[series->groups.at[i]]++] = series->values.at[i];
    vec_free(&series->groups);
    vec_free(&series->values);
    series->values = gathered;
}

struct statistics series_statistics(struct series *series, uint32_t group)
{
    series_close(series);
    if ((size_t)group + 2 >= series->firsts.count)
        return (struct statistics){0};
    size_t first = series->firsts.at[group];
    return statistics_of(series->values.at + first, series->firsts.at[group + 1] - first);
}

void series_free(struct series *series)
{
    vec_free(&series->groups);
    vec_free(&series->values);
    vec_free(&series->firsts);
}

const char *heat_character(int64_t amount, int64_t most)
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
    int64_t level = number_rounded(7 * (double)amount / (double)MAX(most, 1));
    return level <= 0 ? bars[0] : level >= 7 ? bars[7] : bars[level];
}
