#include "callers.h"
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
    {"caller", "caller", VALUE_TEXT, false},
};

static const char *const kind_choices[] = {CALL_KINDS(KIND_KEY) NULL};

static void add_name(struct buffer *key, struct event call)
{
    buffer_add(key, event_name(call));
}

/* A backtrace's row around a call is that call again. */
static struct grouping group_by_caller(const struct selection *selection, enum event_kind kind,
                                       struct callers *callers)
{
    struct grouping grouping = {0};
    struct buffer key = {0};
    vec_each (subset, &selection->subsets) {
        struct index_range calls = profile_role_events(subset->profile, event_kinds[kind].role);
        subset_each (call, subset, calls) {
            if (!span_touches(event_span(call), subset->window) ||
                (event_class_of(call)->flags & CLASS_WRAPPER))
                continue;
            buffer_cut(&key, 0);
            buffer_format(&key, "%u %s", callers_find(callers, call), event_name(call));
            grouping_add_time(&grouping, grouping_find(&grouping, key.at, key.count), subset,
                              call.id);
        }
    }
    buffer_free(&key);
    return grouping;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    static const enum event_kind choices[] = {CALL_KINDS(KIND_ENUMERATOR)};
    enum event_kind chosen = choices[request_integer(request, "kind", 0)];
    unsigned kind = KIND(chosen);
    struct callers callers = callers_open(request, result);
    struct buffer histogram = {0};
    struct grouping grouping =
        callers.is_wanted ? group_by_caller(&request->selection, chosen, &callers)
                          : grouping_of_kinds(&request->selection, kind, add_name, MEASURE_TIME);
    vec_keyed order = grouping_by_total(&grouping);
    int64_t total_ns = grouping_total(&grouping);
    report_begin(result, request, columns);
    callers_show(&callers, request, result);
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
            callers_value(&callers, group->largest),
        };
        report_add_event_row(result, row, group->largest);
    }
    if (order.count)
        result_note(result, "a share is of %s, the sum of these calls over all threads",
                    duration_text(total_ns).text);
    report_explain_no_rows(result, request, kind);
    buffer_free(&histogram);
    grouping_free(&grouping);
    callers_free(&callers);
    return true;
}

const struct command report_calls_command = REPORT(
    "calls", "time by CUDA, OS or MPI call, or by overhead",
    .parameters = (const struct parameter[]){{"kind", PARAMETER_CHOICE, .choices = kind_choices,
                                              .help = "which kind of call to list"},
                                             BY_CALLER_PARAMETER,
                                             {0}},
    .part = PART_SUFFICES, .run = run);
