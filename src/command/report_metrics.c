#include "reports.h"
#include "trace/metric.h"

static const struct column columns[] = {
    RANK_COLUMN,
    GPU_COLUMN,
    {.key = "metric", .type = VALUE_TEXT},
    {NULL, "metric", VALUE_TEXT, false},
    {"mean", "mean", VALUE_SHARE, false},
    {"samples", "samples", VALUE_COUNT, false},
    {"span_ns", "over", VALUE_DURATION, false},
};

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    vec_gpus gpus = selection_gpus(&request->selection);
    bool has_samples = false;
    report_begin(result, request, columns);
    vec_each (on, &gpus) {
        const struct profile *profile = on->subset->profile;
        struct span stretch = stretch_in_scope(*on, &request->scope);
        has_samples = has_samples || profile->samples.count;
        for (enum metric metric = 0; metric < METRICS && span_exists(stretch); metric++) {
            struct metric_mean mean = metric_mean(profile, on->gpu, metric, stretch);
            const struct value row[LENGTH(columns)] = {
                value_of(profile->number),         value_of_gpu(*on),
                value_of_text(metric_key(metric)), value_of_text(metric_name(metric)),
                value_of_real(mean.share),         value_of(mean.samples),
                value_of(span_length(stretch)),
            };
            if (mean.samples)
                report_add_row(result, row, place_on(*on, stretch));
        }
    }
    if (!result->row_count)
        result_note(result, has_samples ? "no sample is in scope"
                                        : "the capture has no GPU metrics: nsys profile "
                                          "--gpu-metrics-devices cuda-visible records them");
    vec_free(&gpus);
    return true;
}

const struct command report_metrics_command =
    REPORT("metrics", "the mean of the sampled SM, tensor and DRAM activity", .run = run);
