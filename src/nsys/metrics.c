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

/* Finds each wanted metric's series, which are COUNTERS for each GPU, and lists its id in SQL. */
static void find_series(struct loader *loader, map_u32 *series_of, struct buffer *ids)
{
    sqlite3_stmt *row =
        database_select(&loader->database, "TARGET_INFO_GPU_METRICS", "typeId metricId metricName");
    while (database_step(&loader->database, row)) {
        int64_t type = database_integer(row, 0, 0);
        int64_t metric = database_integer(row, 1, 0);
        uint32_t counter = counter_named(database_text(row, 2));
        for (uint32_t i = 0; counter != NONE && i < loader->profile->gpus.count; i++) {
            const struct gpu *gpu = &loader->profile->gpus.at[i];
            int64_t id = gpu->device == NONE ? gpu->number : loader->adapters.at[gpu->device].id;
            if (id != (type & GPU_ID_MASK))
                continue;
            lookup_put(series_of, KEY(type, metric), i * COUNTERS + counter);
            buffer_separate(ids, ", ");
            buffer_format(ids, "%lld", (long long)metric);
        }
    }
}

static sqlite3_stmt *select_samples(struct database *database, const char *ids)
{
    struct buffer columns = {0};
    database_add_columns(database, &columns, "GPU_METRICS", "typeId metricId timestamp value");
    sqlite3_stmt *query = database_query(
        database, "SELECT %s FROM GPU_METRICS WHERE metricId IN (%s)", columns.at, ids);
    buffer_free(&columns);
    return query;
}

void read_metrics(struct loader *loader, const struct load_options *options)
{
    struct profile *profile = loader->profile;
    struct database *database = &loader->database;
    if (!database_has_table(database, "GPU_METRICS"))
        return;
    map_u32 series_of = {0};
    struct buffer ids = {0};
    sqlite3_stmt *row = NULL;
    find_series(loader, &series_of, &ids);
    if (ids.count && database_has_column(database, "GPU_METRICS", "metricId")) {
        progress_begin(options->progress, "reading GPU metrics", 0);
        database_watch(database, options->progress);
        row = select_samples(database, ids.at);
    }

    vec_counter_points *series = memory_zeroed(profile->gpus.count * COUNTERS, sizeof *series);
    struct span window = options->partial ? options->window : SPAN_ALL;
    int64_t memory_bytes = options->memory_bytes ? options->memory_bytes : machine_memory();
    int64_t room = MIN(memory_bytes / 4 / (int64_t)sizeof(struct counter_point), INT32_MAX);
    while (database_step(database, row)) {
        uint32_t index =
            lookup_get(&series_of, KEY(database_integer(row, 0, 0), database_integer(row, 1, 0)));
        int64_t time_ns = database_integer(row, 2, INT64_MIN);
        int64_t value = database_integer(row, 3, -1);
        if (index != NONE && value >= 0 && time_ns >= window.start_ns && time_ns <= window.end_ns &&
            room-- > 0)
            vec_push(&series[index], (struct counter_point){time_ns, value});
    }
    if (room < 0)
        vec_push(&profile->warnings,
                 builder_string(loader->builder,
                                "the later GPU metrics samples did not fit in "
                                "memory; --partial --trim loads those of a window"));
    for (uint32_t i = 0; i < profile->gpus.count * COUNTERS; i++)
        counter_add_series(profile, &counters[i % COUNTERS].counter, i / COUNTERS, &series[i]);
    free(series);
    map_free(&series_of);
    buffer_free(&ids);
}
