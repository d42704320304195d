#include "trace/metric.h"

#include "base/sort.h"

const char *metric_key(enum metric metric)
{
    static const char *const keys[METRICS] = {"sm_active", "tensor_active", "dram"};
    return keys[metric];
}

const char *metric_name(enum metric metric)
{
    static const char *const names[METRICS] = {"SM active", "tensor", "DRAM"};
    return names[metric];
}

static uint32_t count_until(const struct sample_point *points, uint32_t count, int64_t time_ns)
{
    uint32_t until = 0;
    bisect(until, count, points[until].time_ns <= time_ns);
    return until;
}

static int64_t sum_before(const struct sample_point *points, uint32_t end)
{
    return end ? points[end - 1].sum : 0;
}

struct metric_mean metric_mean(const struct profile *profile, uint32_t gpu, enum metric metric,
                               struct span window)
{
    struct index_range series = profile->gpus.at[gpu].series[metric];
    if (!series.count)
        return (struct metric_mean){0};
    const struct sample_point *points = profile->samples.at + series.first;
    uint32_t first = count_until(points, series.count, window.start_ns - profile->offset_ns);
    uint32_t end = count_until(points, series.count, window.end_ns - profile->offset_ns);
    end += end == first && first > 0 && first < series.count;
    if (end <= first)
        return (struct metric_mean){0};
    int64_t sum = sum_before(points, end) - sum_before(points, first);
    return (struct metric_mean){end - first, (double)sum / (100.0 * (end - first))};
}

struct metric_mean metric_mean_during(const struct profile *profile, uint32_t gpu,
                                      enum metric metric, const struct track *track,
                                      struct span window)
{
    struct index_range series = profile->gpus.at[gpu].series[metric];
    if (!series.count)
        return (struct metric_mean){0};
    const struct sample_point *points = profile->samples.at + series.first;
    uint32_t samples = 0;
    int64_t sum = 0;
    for (uint32_t slice = track_next(track, track->first); slice != NONE;
         slice = track_next(track, slice + 1)) {
        struct span span = span_common(track_span(track, slice), window);
        uint32_t first = count_until(points, series.count, span.start_ns - profile->offset_ns);
        uint32_t end = count_until(points, series.count, span.end_ns - profile->offset_ns);
        if (end <= first)
            continue;
        samples += end - first;
        sum += sum_before(points, end) - sum_before(points, first);
    }
    return (struct metric_mean){samples, samples ? (double)sum / (100.0 * samples) : 0};
}
