#include "reports.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},
    {"total_ns", "total", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"median_ns", "median", VALUE_DURATION, false},
    {NULL, "histogram", VALUE_CHART, false},
    {"p95_ns", "p95", VALUE_DURATION, false},
    {"min_ns", "min", VALUE_DURATION, false},
    {"max_ns", "max", VALUE_DURATION, false},
};

static const char *const kind_choices[] = {CALL_KINDS(KIND_KEY) NULL};

static void add_name(struct buffer *key, struct event call)
{
    buffer_add(key, event_name(call));
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    static const enum event_kind choices[] = {CALL_KINDS(KIND_ENUMERATOR)};
    unsigned kind = KIND(choices[request_integer(request, "kind", 0)]);
    struct buffer histogram = {0};
    struct grouping grouping = grouping_of_kinds(&request->selection, kind, add_name, MEASURE_TIME);
    vec_keyed order = grouping_by_total(&grouping);
    int64_t total_ns = grouping_total(&grouping);
    report_begin(result, request, columns);
    vec_each (each, &order) {
        const struct group *group = &grouping.groups.at[each->item];
        struct statistics times = series_statistics(&grouping.values, each->item);
        const struct value row[LENGTH(columns)] = {
            value_of_text(event_name(group->largest)),
            value_of(group->count),
            value_of(group->total),
            value_of_share(group->total, total_ns),
            value_of_median(&times),
            value_of_histogram(&histogram, &times),
            value_of(times.p95),
            value_of(times.least),
            value_of(times.most),
        };
        report_add_event_row(result, row, group->largest);
    }
    if (order.count)
        result_note(result, "a share is of %s, the sum of these calls over all threads",
                    duration_text(total_ns).text);
    report_explain_no_rows(result, request, kind);
    buffer_free(&histogram);
    grouping_free(&grouping);
    return true;
}

const struct command report_calls_command = REPORT(
    "calls", "time by CUDA, OS or MPI call, or by overhead",
    .parameters = (const struct parameter[]){{"kind", PARAMETER_CHOICE, .choices = kind_choices,
                                              .help = "which kind of call to list"},
                                             {0}},
    .part = PART_SUFFICES, .run = run);
