#include "reports.h"

static const struct column columns[] = {
    GPU_COLUMNS,
    {.key = "metric", .type = VALUE_TEXT},
    {NULL, "metric", VALUE_TEXT, false},
    {.key = "mean", .type = VALUE_REAL},
    {NULL, "mean", VALUE_ANY, false},
    {.key = "unit", .type = VALUE_TEXT},
    {NULL, "unit", VALUE_TEXT, false},
    {"samples", "samples", VALUE_COUNT, false},
    {"span_ns", "over", VALUE_DURATION, false},
    {.key = "name", .type = VALUE_TEXT},
};

/* A percentage is a share from 0 to 1, as in all output. */
static struct value value_of_mean(const struct counter *counter, struct counter_reading mean)
{
    bool is_share = counter->unit == COUNTER_PERCENT;
    return (struct value){.known = mean.points > 0,
                          .type = is_share ? VALUE_SHARE : VALUE_TENTHS,
                          .real = is_share ? mean.share : mean.value};
}

static struct value value_of_readable_mean(const struct counter *counter,
                                           struct counter_reading mean)
{
    if (counter->unit == COUNTER_PERCENT || mean.value < 100)
        return value_of_mean(counter, mean);
    return (struct value){
        .known = true, .type = VALUE_COUNT, .integer = number_rounded(mean.value)};
}

static struct value value_of_unit(const struct counter *counter)
{
    if (counter->unit == COUNTER_PERCENT)
        return value_of_text("%");
    return value_of_text(*counter->unit_name ? counter->unit_name : NULL);
}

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
        if (!series_is_metric(series) || series->owner != on.gpu)
            continue;
        struct counter_reading mean = follows_work
                                          ? counter_read_during(profile, series, &work, stretch)
                                          : counter_read(profile, series, stretch);
        const struct value row[LENGTH(columns)] = {
            GPU_VALUES(on),
            value_of_text(counter->key),
            value_of_text(counter->is_minor ? counter->title : counter->name),
            value_of_mean(counter, mean),
            value_of_readable_mean(counter, mean),
            value_of_unit(counter),
            counter->unit == COUNTER_PERCENT ? value_of_text("") : value_of_unit(counter),
            value_of(mean.points),
            value_of(over_ns),
            value_of_text(counter->title),
        };
        if (mean.points || follows_work)
            report_add_gpu_row(result, row, on, stretch);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    bool has_samples = false;
    int64_t left_out = 0;
    report_begin(result, request, columns);
    vec_each (on, &request->selection.gpus) {
        vec_each (series, &on->subset->profile->series) {
            has_samples = has_samples || series_is_metric(series);
            if (series_is_of(series, COUNTER_OF_GPU, on->gpu))
                left_out += series->counter.left_out;
        }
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
    if (left_out)
        result_note(result, "the means leave out %s with no value or an impossible one",
                    number_of(left_out, "sample").text);
    return true;
}

const struct command report_metrics_command =
    REPORT("metrics", "the mean of each sampled GPU metric", .part = PART_SUFFICES, .run = run);
