#include "base/sort.h"
#include "trace/profile.h"

/* An implicit binary tree over the points: node i has the greater of 2i and 2i + 1. */
static void add_peaks(struct profile *profile, const vec_counter_points *points)
{
    size_t first = profile->counter_peaks.count;
    vec_each (point, points)
        vec_push(&profile->counter_peaks, 0);
    vec_each (point, points)
        vec_push(&profile->counter_peaks, point->value);
    int64_t *tree = profile->counter_peaks.at + first;
    for (size_t node = points->count; node-- > 1;)
        tree[node] = MAX(tree[2 * node], tree[2 * node + 1]);
}

void counter_accumulate(vec_counter_points *points)
{
    size_t kept = 1;
    for (size_t i = 1; i < points->count; i++) {
        struct counter_point point = points->at[i];
        point.value = number_add(point.value, points->at[kept - 1].value);
        kept += point.time_ns != points->at[kept - 1].time_ns;
        points->at[kept - 1] = point;
    }
    points->count = kept;
}

void counter_add_series(struct profile *profile, const struct counter *counter, uint32_t owner,
                        vec_counter_points *points)
{
    if (!points->count)
        return;
    struct counter_series series = {*counter,
                                    owner,
                                    {(uint32_t)profile->counter_points.count, 0},
                                    (uint32_t)profile->counter_peaks.count};
    bool is_sorted = true;
    vec_each (point, points) {
        is_sorted = is_sorted && (point == points->at || point[-1].time_ns <= point->time_ns);
        if (counter->maximum)
            point->value = MIN(point->value, counter->maximum);
        series.counter.maximum = MAX(series.counter.maximum, MAX(point->value, 1));
    }
    if (!is_sorted)
        vec_sort_by(point, points, point->time_ns);
    if (counter->summing == SUMMING_PEAK)
        add_peaks(profile, points);
    else
        counter_accumulate(points);
    series.points.count = (uint32_t)points->count;
    vec_append(&profile->counter_points, points->at, points->count);
    vec_push(&profile->series, series);
    vec_free(points);
}

const struct counter_series *counter_find(const struct profile *profile, uint32_t gpu,
                                          const char *key)
{
    vec_each (series, &profile->series)
        if (series_is_of(series, COUNTER_OF_GPU, gpu) && !strcmp(series->counter.key, key))
            return series;
    return NULL;
}

/* A reading in the making. */
struct total {
    const struct profile *profile;
    const struct counter_series *series;
    uint32_t points;
    int64_t value; /* their sum, or their peak */
};

static uint32_t points_until(const struct total *total, int64_t time_ns)
{
    struct index_range own = total->series->points;
    const struct counter_point *points = total->profile->counter_points.at + own.first;
    uint32_t until = 0;
    bisect(until, own.count, points[until].time_ns <= time_ns - total->profile->offset_ns);
    return until;
}

static void add_points(struct total *total, uint32_t first, uint32_t end)
{
    struct index_range own = total->series->points;
    if (end <= first)
        return;
    total->points += end - first;
    if (total->series->counter.summing == SUMMING_MEAN) {
        const struct counter_point *points = total->profile->counter_points.at + own.first;
        total->value += points[end - 1].value - (first ? points[first - 1].value : 0);
        return;
    }
    /* A node at either edge lies wholly inside, so taking it twice does no harm. */
    const int64_t *tree = total->profile->counter_peaks.at + total->series->first_peak;
    for (size_t left = (size_t)own.count + first, right = (size_t)own.count + end; left < right;
         left = (left + 1) / 2, right /= 2)
        total->value = MAX(total->value, MAX(tree[left], tree[right - 1]));
}

static struct counter_reading reading_of(const struct total *total)
{
    const struct counter *counter = &total->series->counter;
    if (!total->points)
        return (struct counter_reading){0};
    double divisor = counter->summing == SUMMING_MEAN ? total->points : 1;
    double scale = (double)MAX(counter->points_per_unit, 1);
    return (struct counter_reading){total->points, (double)total->value / (scale * divisor),
                                    (double)total->value / ((double)counter->maximum * divisor)};
}

struct counter_reading counter_read(const struct profile *profile,
                                    const struct counter_series *series, struct span window)
{
    struct total total = {.profile = profile, .series = series};
    uint32_t first = points_until(&total, window.start_ns);
    uint32_t end = points_until(&total, window.end_ns);
    if (first && series->counter.summing == SUMMING_PEAK)
        first--;
    else if (first && end == first && end < series->points.count)
        end++;
    add_points(&total, first, end);
    return reading_of(&total);
}

struct counter_reading counter_read_during(const struct profile *profile,
                                           const struct counter_series *series,
                                           const struct track *track, struct span window)
{
    struct total total = {.profile = profile, .series = series};
    for (uint32_t slice = track_next(track, track->first); slice != NONE;
         slice = track_next(track, slice + 1)) {
        struct span span = span_common(track_span(track, slice), window);
        add_points(&total, points_until(&total, span.start_ns), points_until(&total, span.end_ns));
    }
    return reading_of(&total);
}

struct counter_reading counter_read_in(const struct profile *profile,
                                       const struct counter_series *series, const vec_spans *spans)
{
    struct total total = {.profile = profile, .series = series};
    vec_each (span, spans)
        add_points(&total, points_until(&total, span->start_ns),
                   points_until(&total, span->end_ns));
    return reading_of(&total);
}

struct short_text counter_text(const struct counter *counter, struct counter_reading reading)
{
    if (!reading.points)
        return (struct short_text){0};
    if (counter->unit == COUNTER_PERCENT)
        return number_percent(reading.value / 100);
    if (counter->unit == COUNTER_BYTES)
        return short_text_of("%s%s", counter->is_lower_bound ? "≥" : "",
                             number_bytes(number_rounded(reading.value)).text);
    struct short_text number = reading.value < 100 ? short_text_of("%.3g", reading.value)
                                                   : number_count(number_rounded(reading.value));
    return strcmp(counter->unit_name, "MHz") != 0 ? number : short_text_of("%s MHz", number.text);
}
