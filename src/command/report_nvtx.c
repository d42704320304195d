#include "analysis/range_totals.h"
#include "reports.h"
#include "trace/replay.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},
    {"total_ns", "CPU", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
    {"median_ns", "median", VALUE_DURATION, false},
    {NULL, "histogram", VALUE_CHART, false},
    {"gpu_ns", "GPU", VALUE_DURATION, false},
    {"p95_ns", "p95", VALUE_DURATION, false},
    {"min_ns", "min", VALUE_DURATION, false},
    {"max_ns", "max", VALUE_DURATION, false},
    {.key = "mean_ns", .type = VALUE_DURATION},
    {"kernels", "kernels", VALUE_COUNT, false},
    {"outliers", "outliers", VALUE_COUNT, false},
    {"domain", "domain", VALUE_TEXT, false},
};

/* Above the upper quartile by 1.5 times the quartiles' distance, and 1.5 times the median. */
static int64_t count_outliers(const struct statistics *times)
{
    int64_t quartiles[] = {times->sorted[(times->count - 1) / 4],
                           times->sorted[times->count * 3 / 4]};
    double lower = (double)quartiles[0];
    double upper = (double)quartiles[1];
    double limit = MAX(upper + 1.5 * (upper - lower), 1.5 * times->median);
    int64_t count = 0;
    while (count < times->count && (double)times->sorted[times->count - 1 - count] > limit)
        count++;
    return count;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct grouping grouping = {0};
    struct buffer histogram = {0};
    range_totals(&grouping, &request->selection);
    vec_keyed order = grouping_by_total(&grouping);
    int64_t whole_ns = report_span_ns(request, NULL);
    report_begin(result, request, columns);
    vec_each (each, &order) {
        const struct group *group = &grouping.groups.at[each->item];
        const struct profile *profile = group->largest.profile;
        if (!result_wants_row(result))
            continue;
        struct statistics times = series_statistics(&grouping.values, each->item);
        bool is_traced = profile->facts.rows[EVENT_CALL];
        const char *name = event_merged_name(group->largest);
        const struct value row[LENGTH(columns)] = {
            value_of_text(*name ? name : "(unnamed)"),
            value_of(group->count),
            value_of(group->total),
            value_of_share(group->sums[RANGE_COVERED_NS], whole_ns),
            value_of_median(&times),
            times.count ? value_of_histogram(&histogram, &times) : value_of_text(NULL),
            value_if(is_traced, group->sums[RANGE_GPU_NS]),
            value_if(times.count, times.p95),
            value_if(times.count, times.least),
            value_if(times.count, times.most),
            value_if(times.count, number_rounded(times.mean)),
            value_if(is_traced, group->sums[RANGE_KERNELS]),
            value_of(times.count ? count_outliers(&times) : 0),
            value_of_text(profile_string(profile, event_class_of(group->largest)->range.domain)),
        };
        report_add_event_row(result, row, group->largest);
    }
    if (order.count)
        result_note(result,
                    "a share is the part of %s in which such a range was open; ranges nest, so "
                    "shares do not add up",
                    duration_text(whole_ns).text);
    bool has_replays = false;
    vec_each (subset, &request->selection.subsets)
        has_replays = has_replays || profile_has_replays(subset->profile);
    if (order.count && has_replays)
        result_note(result, "a CUDA graph's replayed nodes count in the ranges around the replay, "
                            "and in those that were open when it was captured");
    if (order.count && request->scope.min_duration_ns)
        result_note(result,
                    "the GPU's figures count only work that lasts the minimum duration too");
    report_explain_no_rows(result, request, KIND(EVENT_RANGE));
    buffer_free(&histogram);
    grouping_free(&grouping);
    return true;
}

const struct command report_nvtx_command =
    REPORT("nvtx", "time by NVTX range, and the GPU work that it launched", .part = PART_SUFFICES,
           .run = run);
