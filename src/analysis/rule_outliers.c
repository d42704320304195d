/* Steps that take far longer than the rest, for a reason that no other finding holds. */
#include "rules.h"

static void add_longest_gap(struct buffer *out, const struct diagnosis *diagnosis,
                            struct span window)
{
    struct gap longest = {0};
    vec_each (ledger, &diagnosis->ledgers) {
        struct gap_walk walk = gap_walk_begin(ledger->on.subset->profile, ledger->on.gpu, window);
        for (struct gap gap; gap_walk_next(&walk, &gap);)
            if (span_length(gap.span) > span_length(longest.span))
                longest = gap;
    }
    if (!longest.next.profile || span_length(longest.span) < span_length(window) / 5)
        return;
    struct explainer explainer;
    explainer_init(&explainer, longest.next.profile);
    struct event range = gap_range(&explainer, &longest);
    explainer_free(&explainer);
    buffer_format(out, " In it, %s has a gap of %s",
                  trace_gpu_name(diagnosis->diagnosing->selection->trace, longest.next.profile,
                                 event_stream(longest.next)->gpu)
                      .text,
                  duration_text(span_length(longest.span)).text);
    buffer_format(out, range.profile ? " while the host is in '%.60s'." : "%s.",
                  event_merged_name(range));
}

void rule_outliers(struct diagnosis *diagnosis)
{
    const struct iterations *iterations = diagnosis->diagnosing->iterations;
    struct cost cost = {.account = ACCOUNT_KERNEL};
    int64_t steps = 0;
    int64_t span_ns = 0;
    uint32_t slowest = NONE;
    vec_each (index, &iterations->by_pace) {
        const struct iteration *iteration = &iterations->all.at[*index];
        if (!iteration_counts(iterations, *index, diagnosis->diagnosing->scope))
            continue;
        steps++;
        span_ns = number_add(span_ns, iteration->period_ns);
        slowest = slowest == NONE ? *index : slowest;
        cost.count += iteration->outlier;
        cost.ns += iteration->outlier ? iteration->period_ns - iterations->median_period_ns : 0;
    }
    int64_t excess_ns = cost.ns;
    vec_each (explained_ns, &diagnosis->explained_ns)
        cost.ns = MIN(cost.ns, excess_ns - *explained_ns);
    /* A remainder is the noise of what has been explained. */
    if (steps < 3 || cost.ns <= excess_ns / 4)
        return;

    const struct iteration *worst = &iterations->all.at[slowest];
    struct finding finding = {
        .rule = "outliers",
        .profile = iteration_event(iterations, slowest).profile,
        .gpu = NONE,
        .cost_ns = cost.ns,
        .span_ns = span_ns,
        .gain_ns = cost.ns,
        .step_gain_ns = cost.ns / steps,
        .window = {worst->span.start_ns, worst->span.start_ns + worst->period_ns},
        .is_minor = (double)cost.ns < diagnosis->diagnosing->least_share / 3 * (double)span_ns,
        .report = "iterations",
        .is_job_wide = true,
        .figure = FIGURE_STEP,
    };
    buffer_add(&finding.id, finding.rule);
    buffer_format(&finding.title, "%s of %s %s far slower than the rest; the worst is '",
                  number_count(cost.count).text, number_of(steps, "step").text,
                  cost.count > 1 ? "are" : "is");
    iteration_add_name(&finding.title, iterations, slowest);
    buffer_add(&finding.title, "'");
    buffer_format(&finding.evidence,
                  "It takes %s against a median of %s, and the outliers exceed that by %s in all.",
                  duration_text(worst->period_ns).text,
                  duration_text(iterations->median_period_ns).text, duration_text(excess_ns).text);
    add_longest_gap(&finding.evidence, diagnosis, finding.window);
    buffer_format(&finding.advice,
                  "Compare it with a usual step (report nvtx --iteration %u). Look for "
                  "checkpoints, evaluation, logging, garbage collection or a recompilation, "
                  "and move that off the loop or make it rarer.",
                  slowest);
    vec_push(diagnosis->findings, finding);
}
