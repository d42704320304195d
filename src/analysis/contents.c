#include "analysis/contents.h"

#include "base/sort.h"

struct kept_work {
    const struct selection *selection;
    int64_t kernels;
    vec_spans spans;
    bool is_sorted;
};

static void keep_work(void *context, struct event work)
{
    struct kept_work *kept = context;
    const struct subset *subset = selection_subset(kept->selection, work.profile);
    if (!subset_has(subset, work.id))
        return;
    struct span span = span_common(event_span(work), subset->window);
    kept->kernels += event_kind(work) == EVENT_KERNEL;
    kept->is_sorted &= !kept->spans.count || vec_last(&kept->spans)->start_ns <= span.start_ns;
    vec_push(&kept->spans, span);
}

struct contents contents_of_iteration(const struct iterations *iterations, uint32_t index,
                                      const struct selection *selection)
{
    struct kept_work kept = {.selection = selection, .is_sorted = true};
    iteration_each_work(iterations, index, keep_work, &kept);
    if (!kept.is_sorted)
        vec_sort_by(span, &kept.spans, span->start_ns);
    struct running_union busy = {0};
    vec_each (span, &kept.spans)
        running_union_add(&busy, *span);
    int64_t operations = (int64_t)kept.spans.count;
    vec_free(&kept.spans);
    bool has_calls = iteration_event(iterations, index).profile->facts.rows[EVENT_CALL];
    return (struct contents){busy.total_ns, kept.kernels, operations, operations || has_calls};
}

void contents_describe_window(struct buffer *out, const struct selection *selection,
                              struct span window)
{
    enum { MOST_GPUS = 4 };
    int64_t counts[ROLES] = {0};
    bool is_traced = false;
    vec_each (subset, &selection->subsets) {
        is_traced |= subset->profile->gpus.count || subset->profile->facts.rows[EVENT_CALL];
        for (uint32_t i = 0; i < subset->profile->owners.count; i++) {
            struct track whole = subset_track(subset, i);
            struct track track = track_within(&whole, window);
            counts[subset->profile->owners.at[i].role] +=
                bits_count(subset->events.kept.at, track.first, track.end);
        }
    }
    if (!is_traced) {
        buffer_format(out, "%s · CUDA was not traced",
                      number_of(counts[ROLE_RANGES], "range").text);
        return;
    }
    buffer_add(out, number_of(counts[ROLE_WORK], "GPU operation").text);
    for (size_t i = 0; span_length(window) && i < selection->gpus.count && i < MOST_GPUS; i++) {
        struct gpu_scope on = selection->gpus.at[i];
        struct track work = subset_union(on.subset, on.gpu, UNION_ALL);
        double busy_ns = (double)track_coverage(&work, window).covered_ns;
        buffer_format(out, " · %s busy %s",
                      trace_gpu_name(selection->trace, on.subset->profile, on.gpu).text,
                      number_percent(busy_ns / (double)span_length(window)).text);
    }
    buffer_format(out, " · %s · %s", number_of(counts[ROLE_RANGES], "range").text,
                  number_of(counts[ROLE_CALLS], "API call").text);
}

void contents_describe_period(struct buffer *out, const struct iterations *iterations,
                              uint32_t index)
{
    const struct iteration *iteration = &iterations->all.at[index];
    int64_t median_ns = iteration_kind(iterations, index)->median_period_ns;
    int64_t time_ns = iteration_time_ns(iteration);
    buffer_format(out, "%s%s", iteration->period_ns < 0 ? "≥ " : "", duration_text(time_ns).text);
    if (iteration->status != ITERATION_STEADY)
        buffer_add(out, iteration->status == ITERATION_WARM_UP ? " · warm-up" : " · cut off");
    else if (median_ns > 0 && (iteration->period_ns >= 0 || iteration->outlier))
        buffer_format(out, " · %.1f× median", (double)time_ns / (double)median_ns);
}
