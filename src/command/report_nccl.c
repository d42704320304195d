#include "analysis/breakdown.h"
#include "job/collective.h"
#include "job/job.h"
#include "reports.h"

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
    {"ranks", "with ranks", VALUE_TEXT, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {.key = "transfer_ns", .type = VALUE_DURATION},
};

enum { EXPOSED_NS, SIZED_BYTES, SIZED_NS };

/* What the matched kernels of a row have in common, and add up to. */
struct matched {
    uint32_t group; /* of the job; NONE without any */
    int64_t wait_ns;
    int64_t transfer_ns;
};

struct collective_totals {
    const struct subset *subset;
    struct grouping grouping;
    struct buffer key;
    int64_t unsized;
    struct collective_memo memo;
    struct job job;
    VEC(struct matched) matched; /* of each row */
};

static void take(void *context, struct event kernel, int64_t exposed_ns)
{
    struct collective_totals *totals = context;
    struct collective collective = collective_of_next(&totals->memo, kernel);
    struct collective_match match = {.group = NONE};
    bool is_matched = job_find_match(&totals->job, kernel, &match);
    buffer_cut(&totals->key, 0);
    buffer_format(&totals->key, "%u %td %d %d %s %u", kernel.profile->file_index,
                  event_stream(kernel) - kernel.profile->streams.at, collective.operation,
                  collective.source, collective.context ? collective.context : "",
                  totals->job.groups.count > 1 ? match.group : 0);
    uint32_t number = grouping_find(&totals->grouping, totals->key.at, totals->key.count);
    struct group *group = grouping_add_time(&totals->grouping, number, totals->subset, kernel.id);
    group->sums[EXPOSED_NS] += exposed_ns;
    if (number == totals->matched.count)
        vec_push(&totals->matched, (struct matched){.group = NONE});
    if (is_matched) {
        struct matched *matched = &totals->matched.at[number];
        int64_t wait_ns = match_wait_ns(&match, event_span(kernel));
        matched->group = match.group;
        matched->wait_ns += wait_ns;
        matched->transfer_ns += span_length(event_span(kernel)) - wait_ns;
    }
    totals->unsized += collective.bytes < 0;
    if (collective.bytes >= 0) {
        group->sums[SIZED_BYTES] = number_add(group->sums[SIZED_BYTES], collective.bytes);
        group->sums[SIZED_NS] += MAX(span_length(event_span(kernel)), 1);
    }
}

static void add_row(struct result *result, struct collective_totals *totals, uint32_t number)
{
    static const char *const sources[] = {[NAMED_BY_PYTORCH] = "pytorch_range",
                                          [NAMED_BY_NCCL] = "nccl_range",
                                          [NAMED_BY_KERNEL] = "kernel_name"};
    struct grouping *grouping = &totals->grouping;
    const struct matched *matched = &totals->matched.at[number];
    struct buffer ranks = {0};
    if (matched->group != NONE)
        job_add_group_ranks(&ranks, &totals->job, matched->group);
    const struct group *group = grouping_at(grouping, number);
    struct statistics times = series_statistics(&grouping->values, number);
    struct collective collective = collective_of(group->largest);
    int64_t slow = 0;
    while (slow < times.count && (double)times.sorted[times.count - 1 - slow] > 3 * times.mean)
        slow++;
    const struct value row[LENGTH(columns)] = {
        GPU_VALUES_OF(group->largest),
        value_of(event_stream(group->largest)->id),
        value_of_text(collective_type_name(collective.operation)),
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
        value_of_text(ranks.at),
        value_if(matched->group != NONE, matched->wait_ns),
        value_if(matched->group != NONE, matched->transfer_ns),
    };
    report_add_event_row(result, row, group->largest);
    buffer_free(&ranks);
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
    struct collective_totals totals = {0};
    /* Only the calls in the window are matched, as a part of the profile has no others. */
    struct digest_options options = {
        .calls_only = true, .window = request->scope.trimmed ? request->scope.window : SPAN_ALL};
    bool has_peers = !request->trace->part_gpus.count;
    if (has_peers && !job_of_trace(&totals.job, request->trace, &options, error)) {
        job_free(&totals.job);
        return false;
    }
    vec_each (on, &request->selection.gpus) {
        totals.subset = on->subset;
        breakdown_each_exposed(*on, ACTIVITY_NCCL, take, &totals);
    }
    vec_keyed order = grouping_by_total(&totals.grouping);
    report_begin(result, request, columns);
    vec_each (each, &order)
        add_row(result, &totals, each->item);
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
    if (order.count && !has_peers)
        result_note(result, "waits are unknown, as --partial with --gpu reads no other GPU");
    if (totals.unsized)
        result_note(result, "no size is recorded for %s: %s",
                    number_of(totals.unsized, "kernel").text,
                    profile_advice(trace_first(request->trace))->message_sizes);
    grouping_free(&totals.grouping);
    buffer_free(&totals.key);
    job_free(&totals.job);
    vec_free(&totals.matched);
    return true;
}

const struct command report_nccl_command = REPORT(
    "nccl", "collectives: time, exposed time, size, bandwidth", .part = PART_SUFFICES, .run = run);
