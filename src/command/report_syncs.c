#include "callers.h"
#include "graph/reasons.h"
#include "reports.h"
#include "trace/merge.h"

static const struct column columns[] = {
    RANK_COLUMN,
    {"name", "call", VALUE_TEXT, false},
    {"nvtx", "in", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},
    {"total_ns", "total", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"median_ns", "median", VALUE_DURATION, false},
    {"p95_ns", "p95", VALUE_DURATION, false},
    {"max_ns", "max", VALUE_DURATION, false},
    {"blocked_in", "kind", VALUE_TEXT, false},
    {.key = "pid", .type = VALUE_ID},
    {"tid", "thread", VALUE_ID, false},
    {"caller", "caller", VALUE_TEXT, false},
};

/* A call inside another, as the driver's inside the runtime's, is the same wait. */
static void add_thread(struct grouping *grouping, const struct subset *subset, uint32_t thread,
                       struct callers *callers)
{
    const struct profile *profile = subset->profile;
    struct running_union blocked = {0};
    struct merge merge = {0};
    merge_add_tracks(&merge, profile, profile->threads.at[thread].tracks[ROLE_CALLS],
                     subset->window, subset->events.kept.at);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        struct event call = {profile, id};
        enum reason reason = reason_of_call(call);
        struct span span = event_span(call);
        if (!reason_waits_for_gpu(reason) ||
            (blocked.has_begun && span.start_ns < blocked.until_ns &&
             span.end_ns <= blocked.until_ns))
            continue;
        struct event range = range_tree_users_range(call);
        const uint32_t key[] = {profile->file_index,
                                thread,
                                event_class_of(call)->name,
                                reason,
                                range.profile ? event_class_of(range)->group : NONE,
                                callers_find(callers, call)};
        grouping_add(grouping, grouping_find(grouping, key, sizeof key), call, span_length(span),
                     span_overlap(running_union_add(&blocked, span), subset->window));
    }
    merge_free(&merge);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct grouping grouping = {0};
    struct callers callers = callers_open(request, result);
    vec_each (subset, &request->selection.subsets)
        for (uint32_t thread = 0; thread < subset->profile->threads.count; thread++)
            add_thread(&grouping, subset, thread, &callers);

    vec_keyed order = grouping_by_total(&grouping);
    report_begin(result, request, columns);
    callers_show(&callers, request, result);
    vec_each (each, &order) {
        const struct group *group = grouping_at(&grouping, each->item);
        const struct profile *profile = group->largest.profile;
        const struct thread *thread = &profile->threads.at[event_thread(group->largest)];
        struct statistics times = series_statistics(&grouping.values, each->item);
        const struct value row[LENGTH(columns)] = {
            value_of(event_rank(group->largest)),
            value_of_text(event_name(group->largest)),
            value_of_text(event_merged_name(range_tree_users_range(group->largest))),
            value_of(group->count),
            value_of(group->total),
            value_of_share(group->total, report_span_ns(request, profile)),
            value_of_median(&times),
            value_of(times.p95),
            value_of(times.most),
            value_of_text(reason_words(reason_of_call(group->largest))->blocked_in),
            value_of_id(profile->processes.at[thread->process].pid),
            value_of_id(thread->tid),
            callers_value(&callers, group->largest),
        };
        report_add_event_row(result, row, group->largest);
    }
    if (order.count)
        result_note(result, "a share is of one thread's time; a wait costs only where the GPU then "
                            "runs dry, which report gaps shows");
    else if (request->trace->profiles.at[0]->facts.rows[EVENT_CALL])
        result_note(result, "no call waits for the GPU, of the CUDA calls in scope");
    else
        report_explain_no_rows(result, request, KIND(EVENT_CALL));
    grouping_free(&grouping);
    callers_free(&callers);
    return true;
}

const struct command report_syncs_command =
    REPORT("syncs", "where threads wait for the GPU",
           .parameters = (const struct parameter[]){BY_CALLER_PARAMETER, {0}},
           .part = PART_SUFFICES, .run = run);
