#include "trace/metric.h"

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
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (points[middle].time_ns <= time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct metric_mean metric_mean(const struct profile *profile, uint32_t gpu, enum metric metric,
                               struct span window)
{
    struct run series = profile->gpus.at[gpu].series[metric];
    if (!series.count)
        return (struct metric_mean){0};
    const struct sample_point *points = profile->samples.at + series.first;
    uint32_t first = count_until(points, series.count, window.start_ns - profile->offset_ns);
    uint32_t end = count_until(points, series.count, window.end_ns - profile->offset_ns);
    end += end == first && first > 0 && first < series.count;
    if (end <= first)
        return (struct metric_mean){0};
    int64_t sum = points[end - 1].sum - (first ? points[first - 1].sum : 0);
    return (struct metric_mean){end - first, (double)sum / (100.0 * (end - first))};
}
