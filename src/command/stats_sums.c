/* The five reports of `nsys stats` that add up one kind of event by name. */
#include "stats.h"

#define TIME_COLUMNS(count)                                                                      \
    {"Time (%)", "%", VALUE_TENTHS, false}, {"Total Time (ns)", "total", VALUE_DURATION, false}, \
        {count, "count", VALUE_COUNT, false}, SPREAD_COLUMNS("", "")

static const struct column kernel_columns[] = {TIME_COLUMNS("Instances"),
                                               {"Name", "name", VALUE_TEXT, false}};
static const struct column call_columns[] = {TIME_COLUMNS("Num Calls"),
                                             {"Name", "name", VALUE_TEXT, false}};
static const struct column memory_columns[] = {TIME_COLUMNS("Count"),
                                               {"Operation", "name", VALUE_TEXT, false}};
static const struct column range_columns[] = {TIME_COLUMNS("Instances"),
                                              {"Style", "style", VALUE_TEXT, false},
                                              {"Range", "name", VALUE_TEXT, false}};
static const struct column size_columns[] = {
    {"Total (MB)", "total", VALUE_MEGABYTES, false},
    {"Count", "count", VALUE_COUNT, false},
    {"Avg (MB)", "mean", VALUE_MEGABYTES, false},
    {"Med (MB)", "median", VALUE_MEGABYTES, false},
    {"Min (MB)", "min", VALUE_MEGABYTES, false},
    {"Max (MB)", "max", VALUE_MEGABYTES, false},
    {"StdDev (MB)", "deviation", VALUE_MEGABYTES, false},
    {"Operation", "name", VALUE_TEXT, false},
};

/* To nsys, the GIL's ranges are NVTX ranges like any other. */
#define NVTX_KINDS (KIND(EVENT_RANGE) | KIND(EVENT_GIL))

static void add_operation(struct buffer *key, struct event work)
{
    buffer_format(key, "[CUDA %s]", event_name(work));
}

static void add_size_row(struct result *result, const struct statistics *bytes, const char *name,
                         struct event largest)
{
    const struct value row[LENGTH(size_columns)] = {
        value_of_real((double)bytes->total / 1e6), value_of(bytes->count),
        value_of_real(bytes->mean / 1e6),          value_of_real(bytes->median / 1e6),
        value_of_real((double)bytes->least / 1e6), value_of_real((double)bytes->most / 1e6),
        value_of_real(bytes->deviation / 1e6),     value_of_text(name),
    };
    report_add_event_row(result, row, largest);
}

static void add_time_row(struct result *result, const struct statistics *times, const char *name,
                         struct event largest, int64_t total_ns)
{
    const struct value row[LENGTH(range_columns)] = {
        total_ns ? value_of_real(100 * (double)times->total / (double)total_ns) : UNKNOWN,
        value_of(times->total),
        value_of(times->count),
        SPREAD_VALUES(*times),
        value_of_text(KIND(event_kind(largest)) & NVTX_KINDS ? stats_range_style(largest) : name),
        value_of_text(name),
    };
    report_add_event_row(result, row, largest);
}

static bool sum_up(struct request *request, struct result *result, unsigned kinds,
                   void (*add_key)(struct buffer *key, struct event event), enum measure measure)
{
    struct buffer call = {0};
    struct grouping grouping = grouping_of_kinds(&request->selection, kinds, add_key, measure);
    vec_keyed order = grouping_by_total(&grouping);
    int64_t total = grouping_total(&grouping);
    vec_each (each, &order) {
        struct event largest = grouping.groups.at[each->item].largest;
        const char *name = intern_key(&grouping.keys, each->item);
        if (!result_wants_row(result))
            continue;
        struct statistics statistics = series_statistics(&grouping.values, each->item);
        if (kinds == KIND(EVENT_CALL)) {
            buffer_cut(&call, 0);
            stats_add_call_name(&call, largest);
            name = buffer_text(&call);
        }
        if (measure == MEASURE_BYTES)
            add_size_row(result, &statistics, name, largest);
        else
            add_time_row(result, &statistics, name, largest, total);
    }
    report_explain_no_rows(result, request, kinds);
    buffer_free(&call);
    grouping_free(&grouping);
    return true;
}

#define MEMORY_KINDS (KIND(EVENT_COPY) | KIND(EVENT_MEMSET))

#define STATS_SUM(word, summary, columns, kinds, ...)                                           \
    static bool run_##word(struct request *request, struct result *result, struct error *error) \
    {                                                                                           \
        (void)error;                                                                            \
        report_begin(result, request, columns);                                                 \
        return sum_up(request, result, kinds, __VA_ARGS__);                                     \
    }                                                                                           \
    const struct command report_##word##_command =                                              \
        REPORT(#word, summary, .reads_work_only = (kinds) == KIND(EVENT_KERNEL),                \
               .part = PART_SUFFICES, .run = run_##word)

STATS_SUM(cuda_gpu_kern_sum, "as nsys stats: time by kernel", kernel_columns, KIND(EVENT_KERNEL),
          event_add_full_name, MEASURE_TIME_INSIDE);
STATS_SUM(cuda_api_sum, "as nsys stats: time by CUDA API call", call_columns, KIND(EVENT_CALL),
          event_add_full_name, MEASURE_TIME_INSIDE);
STATS_SUM(cuda_gpu_mem_time_sum, "as nsys stats: time of copies and memsets", memory_columns,
          MEMORY_KINDS, add_operation, MEASURE_TIME_INSIDE);
STATS_SUM(cuda_gpu_mem_size_sum, "as nsys stats: size of copies and memsets", size_columns,
          MEMORY_KINDS, add_operation, MEASURE_BYTES);
STATS_SUM(nvtx_sum, "as nsys stats: time by NVTX range", range_columns, NVTX_KINDS,
          stats_add_range_key, MEASURE_TIME_INSIDE);
