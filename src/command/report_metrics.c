#include "reports.h"

static const struct column columns[] = {
    GPU_COLUMNS,
    {.key = "metric", .type = VALUE_TEXT},
    {NULL, "metric", VALUE_TEXT, false},
    {"mean", "mean", VALUE_SHARE, false},
    {"samples", "samples", VALUE_COUNT, false},
    {"span_ns", "over", VALUE_DURATION, false},
};

/* The report has the counters that are a mean share of a GPU. */
static void add_gpu(struct result *result, struct gpu_scope on, const struct scope *scope)
{
    const struct profile *profile = on.subset->profile;
    struct span stretch = stretch_in_scope(on, scope);
    if (!span_exists(stretch) || !profile->series.count)
        return;
    bool follows_work = scope_picks_events(scope);
    struct track all_work = subset_union(on.subset, on.gpu, UNION_ALL);
    struct track work = track_within(&all_work, stretch);
    int64_t over_ns =
        follows_work ? track_coverage(&work, stretch).covered_ns : span_length(stretch);
    vec_each (series, &profile->series) {
        const struct counter *counter = &series->counter;
        if (!series_is_of(series, COUNTER_OF_GPU, on.gpu) || counter->unit != COUNTER_PERCENT ||
            counter->summing != SUMMING_MEAN)
            continue;
        struct counter_reading mean = follows_work
                                          ? counter_read_during(profile, series, &work, stretch)
                                          : counter_read(profile, series, stretch);
        const struct value row[LENGTH(columns)] = {
            GPU_VALUES(on),
            value_of_text(counter->key),
            value_of_text(counter->name),
            mean.points ? value_of_real(mean.share) : UNKNOWN,
            value_of(mean.points),
            value_of(over_ns),
        };
        if (mean.points || follows_work)
            report_add_gpu_row(result, row, on, stretch);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    bool has_samples = false;
    report_begin(result, request, columns);
    vec_each (on, &request->selection.gpus) {
        has_samples = has_samples || on->subset->profile->series.count;
        add_gpu(result, *on, &request->scope);
    }
    bool follows_work = scope_picks_events(&request->scope);
    if (!has_samples)
        result_note(result, "the capture has no GPU metrics: %s",
                    profile_advice(trace_first(request->trace))->metrics);
    else if (!result->row_count)
        result_note(result, follows_work ? "no sampled GPU has work in scope; --nvtx picks the "
                                           "work of a range"
                                         : "no sample is in scope");
    else if (follows_work)
        result_note(result, "the means are of the samples taken while the work in scope ran, and "
                            "unknown where there is none; a sample is of the whole GPU, with "
                            "whatever else ran since the sample before");
    return true;
}

const struct command report_metrics_command =
    REPORT("metrics", "the mean of the sampled SM, tensor and DRAM activity", .part = PART_SUFFICES,
           .run = run);
