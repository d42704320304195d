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

/* Finds each wanted metric's series, which are COUNTERS for each GPU. */
static void find_series(struct loader *loader, map_u32 *series_of)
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
            if (id == (type & GPU_ID_MASK))
                lookup_put(series_of, KEY(type, metric), i * COUNTERS + counter);
        }
    }
}

struct sampler {
    map_u32 series_of;
    vec_counter_points *series;
    struct span window;
    int64_t room; /* for more points; negative once one has been left out */
    struct progress *progress;
};

#define SAMPLE_COLUMNS "typeId metricId timestamp value"
enum { TYPE, METRIC, TIME, VALUE };

static void take_sample(void *context, const struct record *record)
{
    struct sampler *sampler = context;
    int64_t time_ns = record_integer(record, TIME, INT64_MIN);
    if (time_ns < sampler->window.start_ns || time_ns > sampler->window.end_ns)
        return;
    uint32_t index = lookup_get(&sampler->series_of, KEY(record_integer(record, TYPE, 0),
                                                         record_integer(record, METRIC, ABSENT)));
    int64_t value = index == NONE ? -1 : record_integer(record, VALUE, -1);
    if (value >= 0 && sampler->room-- > 0)
        vec_push(&sampler->series[index], (struct counter_point){time_ns, value});
}

static bool report_samples(void *context, int64_t rows)
{
    const struct sampler *sampler = context;
    progress_advance(sampler->progress, rows);
    return !progress_cancelled(sampler->progress);
}

static bool read_samples(struct loader *loader, struct sampler *sampler,
                         const struct load_options *options, struct error *error)
{
    struct table table;
    struct table_cursor cursor = {
        .table = &table, .take = take_sample, .goes_on = report_samples, .context = sampler};
    loader_open_table(loader, &table, "GPU_METRICS", SAMPLE_COLUMNS, options);
    progress_begin(options->progress, "reading GPU metrics", table.most_rows);
    bool is_read = database_check(&loader->database, error) &&
                   table_cover(&table, INT64_MIN, INT64_MAX, error);
    for (size_t chunk = 0; is_read && chunk < table.chunks; chunk++)
        is_read = table_read_chunk(&cursor, chunk, error);
    table_cursor_close(&cursor);
    table_free(&table);
    return is_read;
}

bool read_metrics(struct loader *loader, const struct load_options *options, struct error *error)
{
    struct profile *profile = loader->profile;
    if (!database_has_table(&loader->database, "GPU_METRICS"))
        return true;
    int64_t memory_bytes = options->memory_bytes ? options->memory_bytes : machine_memory();
    struct sampler sampler = {
        .series = memory_zeroed(profile->gpus.count * COUNTERS, sizeof *sampler.series),
        .window = options->partial ? options->window : SPAN_ALL,
        .room = MIN(memory_bytes / 4 / (int64_t)sizeof(struct counter_point), INT32_MAX),
        .progress = options->progress,
    };
    find_series(loader, &sampler.series_of);
    bool is_read = !sampler.series_of.count || read_samples(loader, &sampler, options, error);
    if (sampler.room < 0)
        vec_push(&profile->warnings,
                 builder_string(loader->builder,
                                "the later GPU metrics samples did not fit in "
                                "memory; --partial --trim loads those of a window"));
    for (uint32_t i = 0; i < profile->gpus.count * COUNTERS; i++)
        counter_add_series(profile, &counters[i % COUNTERS].counter, i / COUNTERS,
                           &sampler.series[i]);
    free(sampler.series);
    map_free(&sampler.series_of);
    return is_read;
}
