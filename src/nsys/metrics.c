/* GPU_METRICS has a row for each counter at each sample. Four of its dozens are kept. */
#include "base/machine.h"
#include "base/text.h"
#include "loader.h"

enum { GPU_ID_MASK = 0xFF };

typedef VEC(struct sample_point) vec_points;

struct sampling {
    struct loader *loader;
    struct lookup series_of; /* by type and metric id */
    struct buffer ids;       /* the metric ids that are wanted, for the query */
    vec_points *series;      /* METRICS for each GPU; a point's sum is still its own value */
    struct span window;
    int64_t room; /* for how many more points */
};

/* A name goes on with its unit in newer exports: "SMs Active [Throughput %]". */
static enum metric metric_named(const char *name)
{
    static const struct {
        const char *start;
        enum metric metric;
    } known[] = {{"SMs Active", METRIC_SM},
                 {"SM Active", METRIC_SM},
                 {"Tensor Active", METRIC_TENSOR},
                 {"DRAM Read", METRIC_DRAM},
                 {"DRAM Write", METRIC_DRAM}};
    bool is_percentage = !strchr(name, '[') || strchr(name, '%');
    for (size_t i = 0; is_percentage && i < LENGTH(known); i++)
        if (text_starts_with(name, known[i].start))
            return known[i].metric;
    return METRICS;
}

static void take_name(void *context, sqlite3_stmt *row)
{
    struct sampling *sampling = context;
    const struct loader *loader = sampling->loader;
    struct lookup_key key = {{database_integer(row, 0, 0), database_integer(row, 1, 0)}};
    enum metric metric = metric_named(database_text(row, 2));
    for (uint32_t i = 0; metric != METRICS && i < loader->profile->gpus.count; i++) {
        const struct gpu *gpu = &loader->profile->gpus.at[i];
        int64_t id = gpu->device == NONE ? gpu->number : loader->adapters.at[gpu->device].id;
        if (id != (key.parts[0] & GPU_ID_MASK))
            continue;
        lookup_put(&sampling->series_of, key, i * METRICS + metric);
        buffer_separate(&sampling->ids, ", ");
        buffer_format(&sampling->ids, "%lld", (long long)key.parts[1]);
    }
}

static void take_sample(void *context, sqlite3_stmt *row)
{
    struct sampling *sampling = context;
    uint32_t series =
        lookup_get(&sampling->series_of,
                   (struct lookup_key){{database_integer(row, 0, 0), database_integer(row, 1, 0)}});
    int64_t time_ns = database_integer(row, 2, INT64_MIN);
    int64_t value = database_integer(row, 3, -1);
    if (series != NONE && value >= 0 && time_ns >= sampling->window.start_ns &&
        time_ns <= sampling->window.end_ns && sampling->room-- > 0)
        vec_push(&sampling->series[series], (struct sample_point){time_ns, MIN(value, 100)});
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(((const struct sample_point *)a)->time_ns,
                   ((const struct sample_point *)b)->time_ns);
}

/* DRAM's reads and writes are shares of the same cycles, so those of one moment add up. */
static struct index_range add_series(struct profile *profile, vec_points *points)
{
    bool is_sorted = true;
    for (size_t i = 1; i < points->count; i++)
        is_sorted = is_sorted && points->at[i - 1].time_ns <= points->at[i].time_ns;
    if (!is_sorted)
        vec_sort(points, by_time);
    size_t first = profile->samples.count;
    int64_t sum = 0;
    vec_each (point, points) {
        sum += point->sum;
        if (point > points->at && point[-1].time_ns == point->time_ns)
            profile->samples.count--;
        vec_push(&profile->samples, (struct sample_point){point->time_ns, sum});
    }
    vec_free(points);
    return (struct index_range){(uint32_t)first, (uint32_t)(profile->samples.count - first)};
}

bool read_metrics(struct loader *loader, const struct load_options *options, struct error *error)
{
    struct profile *profile = loader->profile;
    struct database *database = &loader->database;
    if (!database_has_table(database, "GPU_METRICS"))
        return true;
    int64_t memory_bytes = options->memory_bytes ? options->memory_bytes : machine_memory();
    struct sampling sampling = {
        .loader = loader,
        .series = memory_zeroed(profile->gpus.count * METRICS, sizeof *sampling.series),
        .window = options->partial ? options->window : SPAN_ALL,
        .room = MIN(memory_bytes / 4 / (int64_t)sizeof(struct sample_point), INT32_MAX),
    };
    bool read = database_each_row(database, "TARGET_INFO_GPU_METRICS", "typeId metricId metricName",
                                  take_name, &sampling, error);
    if (read && sampling.ids.count && database_has_column(database, "GPU_METRICS", "metricId")) {
        char *condition = memory_format("metricId IN (%s)", sampling.ids.at);
        progress_begin(options->progress, "reading GPU metrics", 0);
        database_watch(database, options->progress);
        read = database_each_row_where(database, "GPU_METRICS", "typeId metricId timestamp value",
                                       condition, take_sample, &sampling, error);
        free(condition);
    }
    if (sampling.room < 0)
        vec_push(&profile->warnings,
                 intern_text(&profile->strings,
                             "the later GPU metrics samples did not fit in "
                             "memory; --partial --trim loads those of a window"));
    for (size_t i = 0; i < profile->gpus.count * METRICS; i++)
        profile->gpus.at[i / METRICS].series[i % METRICS] =
            add_series(profile, &sampling.series[i]);
    free(sampling.series);
    lookup_free(&sampling.series_of);
    buffer_free(&sampling.ids);
    return read;
}
