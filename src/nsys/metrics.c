/* GPU_METRICS has a row for each counter at each sample. Four of its dozens are kept. */
#include "base/machine.h"
#include "base/text.h"
#include "loader.h"

enum { GPU_ID_MASK = 0xFF };

static const struct {
    struct counter counter;
    const char *names[2]; /* how the export's names for it start */
} counters[] = {
    {{"sm_active", "SM active", COUNTER_PERCENT, COUNTER_OF_GPU, SUMMING_MEAN, 100},
     {"SMs Active", "SM Active"}},
    {{"tensor_active", "tensor", COUNTER_PERCENT, COUNTER_OF_GPU, SUMMING_MEAN, 100},
     {"Tensor Active"}},
    /* DRAM's reads and writes are shares of the same cycles, so they add up. */
    {{"dram", "DRAM", COUNTER_PERCENT, COUNTER_OF_GPU, SUMMING_MEAN, 100},
     {"DRAM Read", "DRAM Write"}},
};

enum { COUNTERS = LENGTH(counters) };

struct sampling {
    struct loader *loader;
    struct lookup series_of;    /* by type and metric id */
    struct buffer ids;          /* the metric ids that are wanted, for the query */
    vec_counter_points *series; /* COUNTERS for each GPU */
    struct span window;
    int64_t room; /* for how many more points */
};

/* A name goes on with its unit in newer exports: "SMs Active [Throughput %]". */
static uint32_t counter_named(const char *name)
{
    bool is_percentage = !strchr(name, '[') || strchr(name, '%');
    for (uint32_t i = 0; i < COUNTERS; i++)
        for (size_t n = 0; n < LENGTH(counters[i].names) && counters[i].names[n]; n++)
            if (text_starts_with(name, counters[i].names[n]) &&
                (is_percentage || counters[i].counter.unit != COUNTER_PERCENT))
                return i;
    return NONE;
}

static void take_name(void *context, sqlite3_stmt *row)
{
    struct sampling *sampling = context;
    const struct loader *loader = sampling->loader;
    struct lookup_key key = {{database_integer(row, 0, 0), database_integer(row, 1, 0)}};
    uint32_t counter = counter_named(database_text(row, 2));
    for (uint32_t i = 0; counter != NONE && i < loader->profile->gpus.count; i++) {
        const struct gpu *gpu = &loader->profile->gpus.at[i];
        int64_t id = gpu->device == NONE ? gpu->number : loader->adapters.at[gpu->device].id;
        if (id != (key.parts[0] & GPU_ID_MASK))
            continue;
        lookup_put(&sampling->series_of, key, i * COUNTERS + counter);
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
        vec_push(&sampling->series[series], (struct counter_point){time_ns, value});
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
        .series = memory_zeroed(profile->gpus.count * COUNTERS, sizeof *sampling.series),
        .window = options->partial ? options->window : SPAN_ALL,
        .room = MIN(memory_bytes / 4 / (int64_t)sizeof(struct counter_point), INT32_MAX),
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
    for (uint32_t i = 0; i < profile->gpus.count * COUNTERS; i++)
        counter_add_series(profile, &counters[i % COUNTERS].counter, i / COUNTERS,
                           &sampling.series[i]);
    free(sampling.series);
    lookup_free(&sampling.series_of);
    buffer_free(&sampling.ids);
    return read;
}
