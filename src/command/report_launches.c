#include "analysis/launches.h"
#include "reports.h"

enum { BY_STREAM, BY_KERNEL, BY_RUN };
enum { TINY, RUNS, RUN_IDLE_NS };

#define LAUNCH_COLUMNS                                                                        \
    {"count", "count", VALUE_COUNT, false}, {"median_ns", "runs for", VALUE_DURATION, false}, \
        {"call_median_ns", "call", VALUE_DURATION, false},                                    \
        {"delay_median_ns", "delay", VALUE_DURATION, false},                                  \
        {"depth_median", "queue", VALUE_COUNT, false}, {"tiny", "tiny", VALUE_COUNT, false},  \
        {"delay_p95_ns", "delay p95", VALUE_DURATION, false},                                 \
        {"depth_max", "queue max", VALUE_COUNT, false},                                       \
        {"total_ns", "GPU total", VALUE_DURATION, false},                                     \
        {"call_total_ns", "call total", VALUE_DURATION, false},                               \
    {                                                                                         \
        .key = "without_launch", .type = VALUE_COUNT                                          \
    }

static const struct column stream_columns[] = {
    GPU_COLUMNS,
    {"stream", "stream", VALUE_ID, false},
    LAUNCH_COLUMNS,
    {"runs", "tiny runs", VALUE_COUNT, false},
    {"run_idle_ns", "idle in them", VALUE_DURATION, false},
};

static const struct column kernel_columns[] = {
    {.key = "name", .type = VALUE_TEXT},
    {"short_name", "name", VALUE_TEXT, false},
    LAUNCH_COLUMNS,
};

static const struct column run_columns[] = {
    GPU_COLUMNS,
    {"stream", "stream", VALUE_ID, false},
    {"start_ns", "start", VALUE_TIME, false},
    {"kernels", "kernels", VALUE_COUNT, false},
    {"duration_ns", "length", VALUE_DURATION, false},
    {"busy_ns", "busy", VALUE_DURATION, false},
    {"idle_ns", "between", VALUE_DURATION, false},
    {"nvtx", "first is in", VALUE_TEXT, false},
};

struct call_sums {
    int64_t total_ns;
    int64_t operations; /* that have a call */
    struct event last;  /* the call that entered the medians last */
};

struct launch_totals {
    bool by_kernel;
    struct grouping grouping;
    VEC(struct call_sums) call_sums; /* of each group */
    struct series calls;
    struct series delays;
    struct series depths;
    vec_tiny_runs runs;
    struct queues queues; /* of the profile that is being added */
    bool has_shared_calls;
};

static bool has_row(const struct launch_totals *totals, struct event work)
{
    return !totals->by_kernel || event_kind(work) == EVENT_KERNEL;
}

static uint32_t group_of(struct launch_totals *totals, struct event work,
                         const struct stream *stream)
{
    const struct profile *profile = work.profile;
    const char *name = profile_string(profile, event_class_of(work)->full_name);
    const uint32_t key[] = {profile->file_index, (uint32_t)(stream - profile->streams.at)};
    uint32_t number = totals->by_kernel ? grouping_find(&totals->grouping, name, strlen(name))
                                        : grouping_find(&totals->grouping, key, sizeof key);
    if (number == totals->call_sums.count)
        vec_push(&totals->call_sums, (struct call_sums){0});
    return number;
}

/* Adds one operation of a call, which bears `share_ns` of the call's time. */
static void add_launch(struct launch_totals *totals, uint32_t number, struct event call,
                       struct launch launch, int64_t share_ns)
{
    struct call_sums *sums = &totals->call_sums.at[number];
    sums->total_ns = number_add(sums->total_ns, share_ns);
    sums->operations++;
    if (event_equals(sums->last, call))
        return;
    sums->last = call;
    series_add(&totals->calls, number, launch.call_ns);
    series_add(&totals->delays, number, launch.delay_ns);
    series_add(&totals->depths, number, launch.depth);
}

/* Adds the calls that launched several operations, and sets the bits of those in `shared`. */
static void add_shared_calls(struct launch_totals *totals, const struct subset *subset,
                             vec_bits *shared)
{
    const struct profile *profile = subset->profile;
    vec_u32 kept = {0};
    for (struct index_range run = launches_next_shared(profile, 0); run.count;
         run = launches_next_shared(profile, run.first + run.count)) {
        kept.count = 0;
        for (uint32_t i = 0; i < run.count; i++) {
            struct event work = {profile, profile->launched.at[run.first + i]};
            bits_set(shared->at, work.id);
            if (subset_has(subset, work.id) && has_row(totals, work))
                vec_push(&kept, work.id);
        }
        struct event first = {profile, profile->launched.at[run.first]};
        struct launch launch = launch_of(&totals->queues, first, event_stream(first));
        int64_t left_ns = launch.call_ns;
        for (size_t i = 0; i < kept.count; i++) {
            struct event work = {profile, kept.at[i]};
            int64_t share_ns = left_ns / (int64_t)(kept.count - i);
            left_ns -= share_ns;
            add_launch(totals, group_of(totals, work, event_stream(work)), event_link(work), launch,
                       share_ns);
            totals->has_shared_calls = true;
        }
    }
    vec_free(&kept);
}

static void add_stream(struct launch_totals *totals, const struct subset *subset,
                       const struct stream *stream, const vec_bits *shared)
{
    const struct profile *profile = subset->profile;
    struct index_range events = profile_events_of(profile, stream->tracks);
    struct group *group = NULL;
    subset_each (work, subset, events) {
        if (!has_row(totals, work))
            continue;
        uint32_t number = group_of(totals, work, stream);
        group = grouping_add_time(&totals->grouping, number, subset, work.id);
        group->sums[TINY] += kernel_is_tiny(work);
        struct event call = event_link(work);
        if (!call.profile || bits_has(shared->at, work.id))
            continue;
        struct launch launch = launch_of(&totals->queues, work, stream);
        add_launch(totals, number, call, launch, launch.call_ns);
    }
    if (!group || totals->by_kernel)
        return;
    size_t first = totals->runs.count;
    launches_add_runs(&totals->runs, subset, stream);
    for (size_t i = first; i < totals->runs.count; i++) {
        group->sums[RUNS]++;
        group->sums[RUN_IDLE_NS] +=
            span_length(totals->runs.at[i].span) - totals->runs.at[i].busy_ns;
    }
}

static void add_subset(struct launch_totals *totals, const struct subset *subset)
{
    vec_bits shared = bits_new(subset->profile->facts.role_end[ROLE_WORK]);
    queues_init(&totals->queues, subset->profile);
    add_shared_calls(totals, subset, &shared);
    vec_each (stream, &subset->profile->streams)
        add_stream(totals, subset, stream, &shared);
    queues_free(&totals->queues);
    vec_free(&shared);
}

static void add_group(struct result *result, struct launch_totals *totals, uint32_t number)
{
    const struct group *group = grouping_at(&totals->grouping, number);
    const struct call_sums *sums = &totals->call_sums.at[number];
    struct event work = group->largest;
    struct statistics times = series_statistics(&totals->grouping.values, number);
    struct statistics calls = series_statistics(&totals->calls, number);
    struct statistics delays = series_statistics(&totals->delays, number);
    struct statistics depths = series_statistics(&totals->depths, number);
    struct value row[LENGTH(stream_columns)] = {
        GPU_VALUES_OF(work),
        value_of(event_stream(work)->id),
        value_of(group->count),
        value_of_median(&times),
        value_of_median(&calls),
        value_of_median(&delays),
        value_of_median(&depths),
        value_of(group->sums[TINY]),
        value_if(delays.count, delays.p95),
        value_if(depths.count, depths.most),
        value_of(group->total),
        value_if(calls.count, sums->total_ns),
        value_of(group->count - sums->operations),
        value_of(group->sums[RUNS]),
        value_of(group->sums[RUN_IDLE_NS]),
    };
    if (totals->by_kernel) {
        row[1] = value_of_text(intern_key(&totals->grouping.keys, number));
        row[2] = value_of_text(event_name(work));
    }
    report_add_event_row(result, row + totals->by_kernel, work);
}

static void add_runs(struct result *result, vec_tiny_runs *runs)
{
    struct buffer path = {0};
    vec_sort_by(own, runs, own->busy_ns - span_length(own->span));
    vec_each (own, runs) {
        if (!result_wants_row(result))
            continue;
        const struct value row[LENGTH(run_columns)] = {
            GPU_VALUES_OF(own->first),
            value_of(event_stream(own->first)->id),
            value_of(own->span.start_ns),
            value_of(own->kernels),
            value_of(span_length(own->span)),
            value_of(own->busy_ns),
            value_of(span_length(own->span) - own->busy_ns),
            value_of_path(&path, own->first),
        };
        report_add_event_row(result, row, own->first);
    }
    buffer_free(&path);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    int64_t by = request_integer(request, "by", BY_STREAM);
    struct launch_totals totals = {.by_kernel = by == BY_KERNEL};
    vec_reserve(&totals.call_sums, 1);
    vec_each (subset, &request->selection.subsets)
        add_subset(&totals, subset);
    vec_keyed order = grouping_by_total(&totals.grouping);
    if (by == BY_KERNEL)
        report_begin(result, request, kernel_columns);
    else if (by == BY_STREAM)
        report_begin(result, request, stream_columns);
    else
        report_begin(result, request, run_columns);
    if (by == BY_RUN)
        add_runs(result, &totals.runs);
    for (size_t i = 0; by != BY_RUN && i < order.count; i++)
        add_group(result, &totals, order.at[i].item);

    if (!order.count)
        report_explain_no_rows(result, request, by == BY_KERNEL ? KIND(EVENT_KERNEL) : GPU_WORK);
    else if (by == BY_RUN)
        result_note(result, "%s: ten or more kernels in a row, each under 10 µs",
                    number_of((int64_t)totals.runs.count, "run").text);
    else
        result_note(result, "times and the queue are medians, and tiny is under 10 µs; a delay "
                            "behind a long queue costs nothing");
    if (by != BY_RUN && totals.has_shared_calls)
        result_note(result, "a graph's launch counts once: its delay and queue are its first "
                            "node's, and its nodes share its time in the call total");
    vec_free(&totals.call_sums);
    vec_free(&totals.runs);
    series_free(&totals.calls);
    series_free(&totals.delays);
    series_free(&totals.depths);
    grouping_free(&totals.grouping);
    return true;
}

const struct command report_launches_command =
    REPORT("launches", "launch delay, queue depth, runs of tiny kernels",
           .parameters = REPORT_BY(CHOICES("stream", "kernel", "run"),
                                   "a row for each stream, kernel, or run of tiny kernels"),
           .run = run);
