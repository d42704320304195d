/* Steps that take far longer than the rest, for a reason that no other finding holds. */
#include "analysis/host_code.h"
#include "graph/step_contrast.h"
#include "rules.h"

static void add_cause(struct buffer *out, const struct diagnosis_input *input, uint32_t index)
{
    struct step_contrast contrast;
    uint32_t partner = step_contrast_partner(input->iterations, index);
    if (partner == NONE)
        return;
    step_contrast_make(&contrast, input->selection, input->iterations, index, partner);
    if (input->load)
        host_code_read_samples(iteration_event(input->iterations, index).profile, input->load);
    buffer_add(out, " ");
    step_contrast_describe(out, &contrast, input->selection->trace);
    step_contrast_free(&contrast);
}

void rule_outliers(struct diagnosis *diagnosis)
{
    const struct iterations *iterations = diagnosis->input.iterations;
    struct cost cost = {.account = ACCOUNT_KERNEL};
    int64_t steps = 0;
    int64_t span_ns = 0;
    uint32_t slowest = NONE;
    vec_each (index, &iterations->by_slowness) {
        const struct iteration *iteration = &iterations->all.at[*index];
        if (!iteration_counts(iterations, *index, diagnosis->input.scope))
            continue;
        steps++;
        span_ns = number_add(span_ns, iteration->period_ns);
        slowest = slowest == NONE && iteration->outlier ? *index : slowest;
        cost.count += iteration->outlier;
        cost.ns += iteration->outlier
                       ? iteration->period_ns - iteration_kind(iterations, *index)->median_period_ns
                       : 0;
    }
    int64_t excess_ns = cost.ns;
    vec_each (gpu, &diagnosis->gpus)
        cost.ns = MIN(cost.ns, excess_ns - gpu->in[PHASE_STEADY].explained_ns -
                                   gpu->in[PHASE_ONE_OFF].explained_ns);
    /* A remainder is the noise of what has been explained. */
    if (steps < 3 || diagnosis->is_broken || cost.ns <= excess_ns / 4)
        return;

    const struct iteration *worst = &iterations->all.at[slowest];
    bool are_rare = steady_outliers_are_rare(iterations, &diagnosis->steady);
    struct finding finding = {
        .rule = "outliers",
        .profile = iteration_event(iterations, slowest).profile,
        .gpu = NONE,
        .cost_ns = cost.ns,
        .span_ns = span_ns,
        .gain_ns = cost.ns,
        .gpus = 1,
        .phase = are_rare ? PHASE_ONE_OFF : PHASE_STEADY,
        .steps = are_rare ? 0 : steps,
        .weight = 1,
        .window = {worst->period_start_ns, worst->period_start_ns + worst->period_ns},
        .is_minor = (double)cost.ns < diagnosis->input.least_share / 3 * (double)span_ns,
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
    buffer_format(&finding.evidence, "They exceed the median of %s by %s in all.",
                  duration_text(iteration_kind(iterations, slowest)->median_period_ns).text,
                  duration_text(excess_ns).text);
    add_cause(&finding.evidence, &diagnosis->input, slowest);
    buffer_format(&finding.advice,
                  "Compare it with a typical step (report step --iteration %s). Look for "
                  "checkpoints, evaluation, logging, garbage collection or a recompilation, "
                  "and move that off the loop or make it rarer.",
                  iteration_key(iterations, slowest).text);
    vec_push(diagnosis->findings, finding);
}
