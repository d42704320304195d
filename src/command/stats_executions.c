/* cuda_kern_exec_sum: the call, the queue and the kernel of each launch, and all three together. */
#include "stats.h"

static const struct column columns[] = {
    {"PID", NULL, VALUE_ID, false},
    {"TID", "thread", VALUE_ID, false},
    {"DevId", "device", VALUE_ID, false},
    {"Count", "count", VALUE_COUNT, false},
    {"QCount", "queued", VALUE_COUNT, false},
#define MEANS_ONLY(key, title)                              \
    {key "Avg (ns)", title, VALUE_MEAN_DURATION, false},    \
        {key "Med (ns)", NULL, VALUE_MEAN_DURATION, false}, \
        {key "Min (ns)", NULL, VALUE_DURATION, false},      \
        {key "Max (ns)", NULL, VALUE_DURATION, false},      \
    {                                                       \
        key "StdDev (ns)", NULL, VALUE_MEAN_DURATION, false \
    }
    MEANS_ONLY("T", "mean"),
    MEANS_ONLY("A", "call"),
    MEANS_ONLY("Q", "queue"),
    MEANS_ONLY("K", "kernel"),
    {"API Name", "launched by", VALUE_TEXT, false},
    {"Kernel Name", "name", VALUE_TEXT, false},
};

enum { CALL, QUEUE, KERNEL, PARTS };

struct key {
    uint32_t file_index;
    uint32_t thread;
    uint32_t device;
    uint32_t call;
    uint32_t kernel;
};

struct executions {
    struct grouping wholes;
    struct series parts[PARTS];
    struct interner texts;
    struct class_names calls;
    struct class_names kernels;
};

static void add_launch(struct executions *all, const struct subset *subset, struct event kernel,
                       struct event launch)
{
    struct key key = {kernel.profile->file_index, event_thread(launch),
                      event_stream(kernel)->ordinal, class_names_id(&all->calls, launch),
                      class_names_id(&all->kernels, kernel)};
    uint32_t group = grouping_find(&all->wholes, &key, sizeof key);
    struct span call = event_span(launch);
    struct span work = event_span(kernel);
    int64_t whole_ns = MAX(call.end_ns, work.end_ns) - call.start_ns;
    grouping_add(&all->wholes, group, kernel, whole_ns, whole_ns);
    series_add(&all->parts[CALL], group, span_length(call));
    series_add(&all->parts[KERNEL], group, subset_time_of(subset, kernel.id));
    if (work.start_ns >= call.end_ns)
        series_add(&all->parts[QUEUE], group, work.start_ns - call.end_ns);
}

static void add_row(struct result *result, struct executions *all, uint32_t group)
{
    struct event longest = all->wholes.groups.at[group].largest;
    struct key key;
    memcpy(&key, intern_key(&all->wholes.keys, group), sizeof key);
    const struct thread *thread = &longest.profile->threads.at[key.thread];
    struct statistics wholes = series_statistics(&all->wholes.values, group);
    struct statistics parts[PARTS];
    for (size_t part = 0; part < PARTS; part++)
        parts[part] = series_statistics(&all->parts[part], group);
    const struct value row[LENGTH(columns)] = {
        value_of_id(longest.profile->processes.at[thread->process].pid),
        value_of_id(thread->tid),
        value_of(key.device),
        value_of(wholes.count),
        value_of(parts[QUEUE].count),
        SPREAD_VALUES(wholes),
        SPREAD_VALUES(parts[CALL]),
        SPREAD_VALUES(parts[QUEUE]),
        SPREAD_VALUES(parts[KERNEL]),
        value_of_text(intern_key(&all->texts, key.call)),
        value_of_text(intern_key(&all->texts, key.kernel)),
    };
    report_add_event_row(result, row, longest);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct executions all = {0};
    all.calls = class_names_new(&all.texts, request->trace, stats_add_call_name);
    all.kernels = class_names_new(&all.texts, request->trace, event_add_full_name);
    vec_each (subset, &request->selection.subsets) {
        struct index_range events = profile_role_events(subset->profile, ROLE_WORK);
        subset_each (work, subset, events) {
            struct event launch = event_link(work);
            if (event_kind(work) == EVENT_KERNEL && launch.profile)
                add_launch(&all, subset, work, launch);
        }
    }
    vec_keyed order = grouping_by_total(&all.wholes);
    vec_each (each, &order)
        each->key =
            number_rounded(10 * (double)each->key / (double)all.wholes.groups.at[each->item].count);
    sort_keyed(order.at, order.count);
    report_begin(result, request, columns);
    vec_each (each, &order)
        add_row(result, &all, each->item);
    report_explain_no_rows(result, request, KIND(EVENT_KERNEL));
    for (size_t part = 0; part < PARTS; part++)
        series_free(&all.parts[part]);
    class_names_free(&all.calls);
    class_names_free(&all.kernels);
    intern_free(&all.texts);
    grouping_free(&all.wholes);
    return true;
}

const struct command report_cuda_kern_exec_sum_command =
    STATS_REPORT("cuda_kern_exec_sum", "as nsys stats: call, queue and kernel time",
                 .part = PART_SUFFICES, .run = run);
