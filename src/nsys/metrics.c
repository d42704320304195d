/* GPU_METRICS has a row for each metric at each sample. Each metric becomes a counter. */
#include <fnmatch.h>
#include <stdio.h>

#include "base/machine.h"
#include "loader.h"
#include "metric_names.h"

enum { GPU_ID_MASK = 0xFF };

/* No clock in MHz and no rate in GB/s gets this high, so a higher sample is in hertz or bytes. */
enum { MOST_IN_LARGE_UNITS = 100000 };

#define FASTEST_CLOCK_HZ INT64_C(4000000000)

/*
 * The counters that have one key in every metric set. Each is the sum of the metrics that match a
 * pattern, as those are shares of the same cycles. Of rows with one key, the first to match counts.
 */
static const struct common_metric {
    const char *key;
    const char *name;
    const char *patterns[2];
    bool is_minor;
} common_metrics[] = {
    {METRIC_SM, "SM active", {"SMs Active"}, false},
    {METRIC_SM, "SM active", {"SM Active"}, false},
    {METRIC_TENSOR, "tensor", {"Tensor Active*"}, false},
    {METRIC_TENSOR, "tensor", {"SM Tensor Pipe Active"}, false},
    {METRIC_TENSOR, "tensor", {"SM FP16+Tensor Pipe Throughput"}, false},
    {METRIC_DRAM, "DRAM", {"DRAM Read*", "DRAM Write*"}, false},
    {METRIC_DRAM, "DRAM", {"GPU Memory Read*", "GPU Memory Write*"}, false},
    {METRIC_DRAM, "DRAM", {"VRAM Read*", "VRAM Write*"}, false},
    {METRIC_DRAM, "DRAM", {"VRAM Throughput"}, false},
    {METRIC_CLOCK, "GPC clock", {"GPC Clock Frequency"}, true},
    {METRIC_PCIE_RX, "PCIe RX", {"PCIe RX *"}, true},
    {METRIC_PCIE_TX, "PCIe TX", {"PCIe TX *"}, true},
    {METRIC_NVLINK_RX, "NVLink RX", {"NVLink RX Re*"}, true},
    {METRIC_NVLINK_TX, "NVLink TX", {"NVLink TX Re*"}, true},
};

struct metric {
    struct metric_name name;
    vec_counter_points points;
};

typedef MAP(struct metric) map_metrics; /* by name */

struct slot {
    uint32_t gpu;
    uint32_t metric;
};

struct sampler {
    map_metrics *of_gpus;
    map_u32 slot_of; /* by type and metric id */
    VEC(struct slot) slots;
    struct span window;
    int64_t room; /* for more points; negative once one has been left out */
};

static void find_metrics(struct loader *loader, struct sampler *sampler)
{
    sqlite3_stmt *row =
        database_select(&loader->database, "TARGET_INFO_GPU_METRICS", "typeId metricId metricName");
    while (database_step(&loader->database, row)) {
        int64_t type = database_integer(row, 0, 0);
        const char *name = database_text(row, 2);
        for (uint32_t i = 0; i < loader->profile->gpus.count; i++) {
            const struct gpu *gpu = &loader->profile->gpus.at[i];
            int64_t id = gpu->device == NONE ? gpu->number : loader->adapters.at[gpu->device].id;
            if (id != (type & GPU_ID_MASK))
                continue;
            map_metrics *metrics = &sampler->of_gpus[i];
            (void)map_at(metrics, name, strlen(name),
                         (struct metric){.name = metric_name_read(name)});
            lookup_put(&sampler->slot_of, KEY(type, database_integer(row, 1, 0)),
                       (uint32_t)sampler->slots.count);
            vec_push(&sampler->slots, (struct slot){i, metrics->id});
        }
    }
}

#define SAMPLE_COLUMNS "typeId metricId timestamp value"
enum { TYPE, METRIC, TIME, VALUE };

static void take_sample(void *context, const struct record *record)
{
    struct sampler *sampler = context;
    int64_t time_ns = record_integer(record, TIME, INT64_MIN);
    if (time_ns < sampler->window.start_ns || time_ns > sampler->window.end_ns)
        return;
    uint32_t slot = lookup_get(&sampler->slot_of, KEY(record_integer(record, TYPE, 0),
                                                      record_integer(record, METRIC, ABSENT)));
    if (slot == NONE)
        return;
    struct slot own = sampler->slots.at[slot];
    struct metric *metric = &sampler->of_gpus[own.gpu].at[own.metric];
    int64_t value = record_integer(record, VALUE, ABSENT);
    /* Some exports store a clock above 2^31 Hz as a signed number of 32 bits. */
    if (metric->name.is_clock && value < 0 && value >= INT32_MIN)
        value += INT64_C(1) << 32;
    if (value < 0 || (metric->name.is_clock && value > FASTEST_CLOCK_HZ))
        metric->name.counter.left_out++;
    else if (sampler->room-- > 0)
        vec_push(&metric->points, (struct counter_point){time_ns, value});
}

/* Settles what only the samples can tell of a unit. */
static void settle_unit(struct metric *metric)
{
    struct counter *counter = &metric->name.counter;
    size_t over_full = 0;
    vec_each (point, &metric->points) {
        over_full += point->value > 100;
        if (point->value > MOST_IN_LARGE_UNITS)
            counter->points_per_unit = metric->name.base_per_unit;
    }
    /* A true percentage passes 100 only in a rare faulty sample. */
    if (metric->name.is_unit_guessed && over_full > metric->points.count / 10) {
        counter->unit = COUNTER_NUMBER;
        counter->maximum = 0;
    }
}

static bool is_part_of(const struct metric *metric, const struct common_metric *common)
{
    if (!metric->points.count ||
        (metric->name.counter.unit != COUNTER_PERCENT && !metric->name.is_clock))
        return false;
    for (size_t i = 0; i < LENGTH(common->patterns) && common->patterns[i]; i++)
        if (!fnmatch(common->patterns[i], metric->name.bare, FNM_CASEFOLD))
            return true;
    return false;
}

/* Metrics are sampled together, so a part's points nearly always have their places in the sum. */
static void add_part(vec_counter_points *sum, const vec_counter_points *part)
{
    size_t before = sum->count;
    for (size_t i = 0; i < part->count; i++) {
        if (i < before && sum->at[i].time_ns == part->at[i].time_ns)
            sum->at[i].value = number_add(sum->at[i].value, part->at[i].value);
        else
            vec_push(sum, part->at[i]);
    }
}

/* A metric that is the only part gives up its points, so that it is not listed twice. */
static void add_common(struct profile *profile, uint32_t gpu, map_metrics *metrics,
                       const struct common_metric *common)
{
    VEC(struct metric *) parts = {0};
    vec_counter_points points = {0};
    vec_each (metric, metrics)
        if (is_part_of(metric, common))
            vec_push(&parts, metric);
    if (!parts.count)
        return;
    struct counter counter = parts.at[0]->name.counter;
    counter.is_minor = common->is_minor;
    snprintf(counter.key, sizeof counter.key, "%s", common->key);
    snprintf(counter.name, sizeof counter.name, "%s", common->name);
    vec_each (part, &parts)
        add_part(&points, &(*part)->points);
    if (parts.count == 1) {
        vec_free(&parts.at[0]->points);
    } else {
        counter.left_out = 0; /* the parts tell of theirs */
        snprintf(counter.title, sizeof counter.title, "%s in all", common->name);
    }
    counter_add_series(profile, &counter, gpu, &points);
    vec_free(&parts);
}

static void add_counters(struct profile *profile, uint32_t gpu, map_metrics *metrics)
{
    enum { ROOM_FOR_NUMBER = 12, MANY_POINTS = 4096 };
    MAP(uint32_t) uses = {0}; /* of each key */
    vec_each (metric, metrics)
        settle_unit(metric);
    for (size_t i = 0; i < LENGTH(common_metrics); i++) {
        const char *key = common_metrics[i].key;
        (void)map_at(&uses, key, strlen(key), 1);
        if (!counter_find(profile, gpu, key))
            add_common(profile, gpu, metrics, &common_metrics[i]);
    }
    vec_each (metric, metrics) {
        struct counter *counter = &metric->name.counter;
        size_t length = MIN(strlen(counter->key), sizeof counter->key - ROOM_FOR_NUMBER);
        uint32_t use = ++*map_at(&uses, counter->key, length, 0);
        if (use > 1)
            snprintf(counter->key + length, ROOM_FOR_NUMBER, "_%u", use);
        bool is_large = metric->points.count >= MANY_POINTS;
        counter_add_series(profile, counter, gpu, &metric->points);
        if (is_large)
            memory_trim();
    }
    map_free(&uses);
}

/* Growing would hold the points twice. The sums add at most half as many again. */
static void reserve_points(struct profile *profile, const struct sampler *sampler)
{
    size_t count = 0;
    for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++)
        vec_each (metric, &sampler->of_gpus[gpu])
            count += metric->points.count;
    vec_reserve(&profile->counter_points, count + count / 2);
}

bool read_metrics(struct loader *loader, const struct load_options *options, struct error *error)
{
    struct profile *profile = loader->profile;
    if (!database_has_table(&loader->database, "GPU_METRICS"))
        return true;
    int64_t memory_bytes = options->memory_bytes ? options->memory_bytes : machine_memory();
    struct sampler sampler = {
        .of_gpus = memory_zeroed(profile->gpus.count, sizeof *sampler.of_gpus),
        .window = options->partial ? options->window : SPAN_ALL,
        .room = MIN(memory_bytes / 4 / (int64_t)sizeof(struct counter_point), INT32_MAX),
    };
    const struct side_table table = {"GPU_METRICS", SAMPLE_COLUMNS, "reading GPU metrics",
                                     take_sample, &sampler};
    find_metrics(loader, &sampler);
    bool is_read = !sampler.slots.count || read_side_table(loader, &table, options, error);
    if (sampler.room < 0)
        vec_push(&profile->warnings,
                 builder_string(loader->builder,
                                "the later GPU metrics samples did not fit in "
                                "memory; --partial --trim loads those of a window"));
    reserve_points(profile, &sampler);
    for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++) {
        add_counters(profile, gpu, &sampler.of_gpus[gpu]);
        map_free(&sampler.of_gpus[gpu]);
    }
    free(sampler.of_gpus);
    map_free(&sampler.slot_of);
    vec_free(&sampler.slots);
    return is_read;
}
