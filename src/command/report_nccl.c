#include "analysis/breakdown.h"
#include "job/collective.h"
#include "reports.h"
#include "trace/replay.h"

static const struct column columns[] = {
    GPU_COLUMNS,
    {"stream", "stream", VALUE_ID, false},
    {"collective", "collective", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},
    {"total_ns", "total", VALUE_DURATION, false},
    {"exposed_ns", "exposed", VALUE_DURATION, false},
    {"median_ns", "median", VALUE_DURATION, false},
    {"bytes", "size", VALUE_BYTES, false},
    {"bytes_per_second", "bandwidth", VALUE_RATE, false},
    {"p95_ns", "p95", VALUE_DURATION, false},
    {"max_ns", "max", VALUE_DURATION, false},
    {"slow", "slow", VALUE_COUNT, false},
    {"context", "context", VALUE_TEXT, false},
    {"source", "named by", VALUE_TEXT, false},
};

enum { EXPOSED_NS, SIZED_BYTES, SIZED_NS };

struct collective_totals {
    const struct subset *subset;
    struct grouping grouping;
    struct buffer key;
    int64_t unsized;
    struct event range; /* the innermost around the last kernel, if that alone gave `collective` */
    struct collective collective;
};

/* The kernels of one group share their answer, which takes a walk over all of the group's calls. */
static struct collective collective_for(struct collective_totals *totals, struct event kernel)
{
    const struct profile *profile = kernel.profile;
    uint32_t parent = range_tree_parent(profile, range_tree_node_for(kernel));
    struct event range = NO_EVENT;
    if (parent != NONE && replay_link(profile, kernel.id) == NONE)
        range = range_tree_member(profile, parent);
    if (!range.profile || !event_equals(range, totals->range))
        totals->collective = collective_of(kernel);
    totals->range = totals->collective.source == NAMED_BY_KERNEL ? NO_EVENT : range;
    return totals->collective;
}

static void take(void *context, struct event kernel, int64_t exposed_ns)
{
    struct collective_totals *totals = context;
    struct collective collective = collective_for(totals, kernel);
    buffer_cut(&totals->key, 0);
    buffer_format(&totals->key, "%u %td %s %d %s", kernel.profile->file_index,
                  event_stream(kernel) - kernel.profile->streams.at, collective.name.text,
                  collective.source, collective.context ? collective.context : "");
    uint32_t number = grouping_find(&totals->grouping, totals->key.at, totals->key.count);
    struct group *group = grouping_add_time(&totals->grouping, number, totals->subset, kernel.id);
    group->sums[EXPOSED_NS] += exposed_ns;
    totals->unsized += collective.bytes < 0;
    if (collective.bytes >= 0) {
        group->sums[SIZED_BYTES] = number_add(group->sums[SIZED_BYTES], collective.bytes);
        group->sums[SIZED_NS] += MAX(span_length(event_span(kernel)), 1);
    }
}

static void add_row(struct result *result, struct grouping *grouping, uint32_t number)
{
    static const char *const sources[] = {[NAMED_BY_PYTORCH] = "pytorch_range",
                                          [NAMED_BY_NCCL] = "nccl_range",
                                          [NAMED_BY_KERNEL] = "kernel_name"};
    const struct group *group = grouping_at(grouping, number);
    struct statistics times = series_statistics(&grouping->values, number);
    struct collective collective = collective_of(group->largest);
    int64_t slow = 0;
    while (slow < times.count && (double)times.sorted[times.count - 1 - slow] > 3 * times.mean)
        slow++;
    const struct value row[LENGTH(columns)] = {
        GPU_VALUES_OF(group->largest),
        value_of(event_stream(group->largest)->id),
        value_of_text(collective.name.text),
        value_of(group->count),
        value_of(group->total),
        value_of(group->sums[EXPOSED_NS]),
        value_of_median(&times),
        value_if(group->sums[SIZED_NS], group->sums[SIZED_BYTES]),
        value_of_rate(group->sums[SIZED_BYTES], group->sums[SIZED_NS]),
        value_of(times.p95),
        value_of(times.most),
        value_of(slow),
        value_of_text(collective.context),
        value_of_text(sources[collective.source]),
    };
    report_add_event_row(result, row, group->largest);
}

static bool has_nccl(const struct trace *trace)
{
    vec_each (profile, &trace->profiles)
        vec_each (event_class, &(*profile)->classes)
            if (event_class->kind == EVENT_KERNEL && event_class->activity == ACTIVITY_NCCL)
                return true;
    return false;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct collective_totals totals = {0};
    vec_each (on, &request->selection.gpus) {
        totals.subset = on->subset;
        breakdown_each_exposed(*on, ACTIVITY_NCCL, take, &totals);
    }
    vec_keyed order = grouping_by_total(&totals.grouping);
    report_begin(result, request, columns);
    vec_each (each, &order)
        add_row(result, &totals.grouping, each->item);
    if (order.count)
        result_note(result, "a kernel's time includes waiting for its peers; exposed time has no "
                            "compute beside it");
    else if (has_nccl(request->trace))
        result_note(
            result,
            "no communication kernel is in scope; --filter goes by a kernel's own name, and "
            "--nvtx by the ranges around it");
    else
        result_note(result, "the capture has no communication kernels");
    if (totals.unsized)
        result_note(result, "no size is recorded for %s: %s",
                    number_of(totals.unsized, "kernel").text,
                    profile_advice(trace_first(request->trace))->message_sizes);
    grouping_free(&totals.grouping);
    buffer_free(&totals.key);
    return true;
}

const struct command report_nccl_command = REPORT(
    "nccl", "collectives: time, exposed time, size, bandwidth", .part = PART_SUFFICES, .run = run);
