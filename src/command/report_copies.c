#include "analysis/breakdown.h"
#include "reports.h"

enum { BY_KIND, BY_COPY };
enum { BYTES, SIZED_NS, EXPOSED_NS };
enum { PERIODS = 10 };

static const struct column columns[] = {
    GPU_COLUMNS,
    {"direction", "direction", VALUE_TEXT, false},
    {"memory", "memory", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},
    {"bytes", "size", VALUE_BYTES, false},
    {"total_ns", "total", VALUE_DURATION, false},
    {"bytes_per_second", "bandwidth", VALUE_RATE, false},
    {"exposed_ns", "exposed", VALUE_DURATION, false},
    {"median_ns", "median", VALUE_DURATION, false},
    {"max_ns", "max", VALUE_DURATION, false},
    {NULL, "over time", VALUE_CHART, false},
    {"pattern", "pattern", VALUE_TEXT, false},
    {"per_second", "a second", VALUE_REAL, false},
};

static const struct column copy_columns[] = {
    GPU_COLUMNS,
    {"direction", "direction", VALUE_TEXT, false},
    {"memory", "memory", VALUE_TEXT, false},
    {"bytes", "size", VALUE_BYTES, false},
    {"duration_ns", "duration", VALUE_DURATION, false},
    {"bytes_per_second", "bandwidth", VALUE_RATE, false},
    {"start_ns", "start", VALUE_TIME, false},
    {"stream", "stream", VALUE_ID, false},
    {"nvtx", "in", VALUE_TEXT, false},
};

/* The kind of memory at a copy's host end; on a device where it has no such end. */
static uint32_t telling_memory(const struct event_class *event_class)
{
    if (class_is_pageable(event_class))
        return MEMORY_PAGEABLE;
    return event_class->memory.source == MEMORY_DEVICE ? event_class->memory.target
                                                       : event_class->memory.source;
}

#define KIND_VALUES(copy)                                                           \
    GPU_VALUES_OF(copy),                                                            \
        value_of_text(copy_direction_name(event_class_of(copy)->memory.direction)), \
        value_of_text(memory_kind_name(telling_memory(event_class_of(copy))))

struct history {
    int64_t span_ns;
    bool is_whole; /* all of the GPU's time */
    int64_t bytes[PERIODS];
};

struct copy_totals {
    struct gpu_scope on;
    struct span stretch;
    struct grouping grouping;
    VEC(struct history) histories; /* of each group */
    VEC(struct event) copies;
};

static void take(void *context, struct event copy, int64_t exposed_ns)
{
    struct copy_totals *totals = context;
    const struct event_class *event_class = event_class_of(copy);
    if (event_class->kind != EVENT_COPY)
        return;
    const uint32_t key[] = {copy.profile->file_index, totals->on.gpu, event_class->memory.direction,
                            telling_memory(event_class)};
    uint32_t number = grouping_find(&totals->grouping, key, sizeof key);
    struct group *group = grouping_add_time(&totals->grouping, number, totals->on.subset, copy.id);
    int64_t span_ns = span_length(totals->stretch);
    if (number == totals->histories.count)
        vec_push(
            &totals->histories,
            (struct history){.span_ns = span_ns,
                             .is_whole = span_ns ==
                                         span_length(copy.profile->gpus.at[totals->on.gpu].span)});
    vec_push(&totals->copies, copy);
    group->sums[EXPOSED_NS] += exposed_ns;
    if (event_class->memory.bytes < 0)
        return;
    group->sums[BYTES] = number_add(group->sums[BYTES], event_class->memory.bytes);
    group->sums[SIZED_NS] =
        number_add(group->sums[SIZED_NS], MAX(span_length(event_span(copy)), 1));
    int64_t period =
        (event_span(copy).start_ns - totals->stretch.start_ns) / (span_ns / PERIODS + 1);
    int64_t *bytes = &totals->histories.at[number].bytes[CLAMP(period, 0, PERIODS - 1)];
    *bytes = number_add(*bytes, event_class->memory.bytes);
}

static const char *pattern_of(const struct history *history, int64_t bytes)
{
    if (!bytes)
        return NULL;
    if (history->is_whole &&
        (double)history->bytes[0] + (double)history->bytes[1] >= 0.8 * (double)bytes)
        return "start-up";
    for (size_t i = 0; i < PERIODS; i++)
        if (history->bytes[i] > bytes / 2)
            return "spike";
    return "steady";
}

static void add_kinds(struct result *result, struct copy_totals *totals)
{
    vec_keyed order = grouping_by_total(&totals->grouping);
    struct buffer chart = {0};
    for (const struct keyed *each = order.at; totals->histories.at && each < order.at + order.count;
         each++) {
        const struct group *group = grouping_at(&totals->grouping, each->item);
        const struct history *history = &totals->histories.at[each->item];
        struct statistics times = series_statistics(&totals->grouping.values, each->item);
        buffer_cut(&chart, 0);
        statistics_add_bars(&chart, history->bytes, PERIODS);
        const struct value row[LENGTH(columns)] = {
            KIND_VALUES(group->largest),
            value_of(group->count),
            value_if(group->sums[SIZED_NS], group->sums[BYTES]),
            value_of(group->total),
            value_of_rate(group->sums[BYTES], group->sums[SIZED_NS]),
            value_of(group->sums[EXPOSED_NS]),
            value_of_median(&times),
            value_of(times.most),
            value_of_text(chart.at),
            value_of_text(pattern_of(history, group->sums[BYTES])),
            history->span_ns ? value_of_real(1e9 * (double)group->count / (double)history->span_ns)
                             : UNKNOWN,
        };
        report_add_event_row(result, row, group->largest);
    }
    buffer_free(&chart);
}

static void add_copies(struct result *result, struct copy_totals *totals)
{
    struct buffer path = {0};
    vec_sort_by(each, &totals->copies, -event_class_of(*each)->memory.bytes);
    vec_each (each, &totals->copies) {
        struct event copy = *each;
        int64_t bytes = event_class_of(copy)->memory.bytes;
        struct span span = event_span(copy);
        if (!result_wants_row(result))
            continue;
        const struct value row[LENGTH(copy_columns)] = {
            KIND_VALUES(copy),           value_if(bytes >= 0, bytes),
            value_of(span_length(span)), value_of_rate(bytes, span_length(span)),
            value_of(span.start_ns),     value_of(event_stream(copy)->id),
            value_of_path(&path, copy),
        };
        report_add_event_row(result, row, copy);
    }
    buffer_free(&path);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct copy_totals totals = {0};
    vec_each (on, &request->selection.gpus) {
        totals.on = *on;
        totals.stretch = stretch_in_time(*on, &request->scope);
        breakdown_each_exposed(*on, ACTIVITY_COPY, take, &totals);
    }
    if (request_integer(request, "by", BY_KIND) == BY_COPY) {
        report_begin(result, request, copy_columns);
        add_copies(result, &totals);
    } else {
        report_begin(result, request, columns);
        add_kinds(result, &totals);
    }
    report_explain_no_rows(result, request, KIND(EVENT_COPY));
    vec_free(&totals.histories);
    vec_free(&totals.copies);
    grouping_free(&totals.grouping);
    return true;
}

const struct command report_copies_command =
    REPORT("copies", "copies by direction and memory, with bandwidth",
           .parameters =
               REPORT_BY(CHOICES("kind", "copy"), "a row for each kind of copy, or for each copy"),
           .part = PART_SUFFICES, .run = run);
