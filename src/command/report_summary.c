#include "analysis/breakdown.h"
#include "graph/idleness.h"
#include "reports.h"

static const struct column columns[] = {
    GPU_COLUMNS,
    {"span_ns", "span", VALUE_DURATION, false},
    {"bound", "mostly", VALUE_TEXT, false},
    {"compute_share", "compute", VALUE_SHARE, false},
    {"nccl_share", "comm.", VALUE_SHARE, false},
    {"copy_share", "copies", VALUE_SHARE, false},
    {"idle_share", "idle", VALUE_SHARE, false},
    {"top_work", "most time in", VALUE_TEXT, false},
    {"top_work_share", "share", VALUE_SHARE, false},
};

/* The name with the largest sum of time on a GPU, and that as a share of all its work's. */
static uint32_t top_work(struct gpu_scope on, struct value *share)
{
    const struct profile *profile = on.subset->profile;
    struct index_range events = profile_events_of(profile, profile_gpu_tracks(profile, on.gpu));
    int64_t *totals = memory_zeroed(intern_count(&profile->strings), sizeof *totals);
    int64_t all_ns = 0;
    uint32_t top = NONE;
    subset_each (work, on.subset, events) {
        uint32_t name = event_class_of(work)->name;
        totals[name] = number_add(totals[name], subset_time_of(on.subset, work.id));
        all_ns = number_add(all_ns, subset_time_of(on.subset, work.id));
        top = top == NONE || totals[name] > totals[top] ? name : top;
    }
    *share = top == NONE ? UNKNOWN : value_of_share(totals[top], all_ns);
    free(totals);
    return top;
}

static void add_gpu(struct result *result, const struct request *request, struct gpu_scope on,
                    const struct gap_filter *filter)
{
    const struct profile *profile = on.subset->profile;
    struct span stretch = stretch_in_scope(on, &request->scope);
    if (!span_exists(stretch))
        return;
    struct breakdown parts = breakdown_of(on, stretch);
    struct value share;
    uint32_t top = top_work(on, &share);
    const struct value row[LENGTH(columns)] = {
        GPU_VALUES(on),
        value_of(parts.span_ns),
        value_of_text(breakdown_bound(&parts)),
        value_of_share(parts.compute_ns, parts.span_ns),
        value_of_share(parts.exposed_nccl_ns, parts.span_ns),
        value_of_share(parts.exposed_copy_ns, parts.span_ns),
        value_of_share(parts.idle_ns, parts.span_ns),
        value_of_text(top == NONE ? NULL : profile_string(profile, top)),
        share,
    };
    report_add_gpu_row(result, row, on, stretch);
    if (parts.idle_ns < parts.span_ns / 20 || scope_picks_events(&request->scope))
        return;
    struct idleness idleness;
    struct buffer text = {0};
    idleness_of(&idleness, on, filter);
    idleness_describe(&text, &idleness, false);
    result_note(result, "%s %s", trace_gpu_name(request->trace, profile, on.gpu).text, text.at);
    buffer_free(&text);
    idleness_free(&idleness);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct gap_filter filter;
    const struct iterations *iterations = NULL;
    if (!request->load.partial && !(iterations = request_iterations(request, error)))
        return false;
    if (!gap_filter_init(&filter, request->trace, &request->scope, request->load.threads, error))
        return false;
    report_begin(result, request, columns);
    vec_each (on, &request->selection.gpus)
        add_gpu(result, request, *on, &filter);
    report_explain_no_rows(result, request, GPU_WORK);
    if (iterations && iterations_median_ns(iterations) >= 0)
        result_note(result, "the profile has %s, with a median period of %s",
                    number_of((int64_t)iterations->all.count, "iteration").text,
                    duration_text(iterations_median_ns(iterations)).text);
    gap_filter_free(&filter);
    return true;
}

const struct command report_summary_command =
    REPORT("summary", "what bounds each GPU, and why it idles", .part = PART_SUFFICES, .run = run);
