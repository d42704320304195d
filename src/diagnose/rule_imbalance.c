/* A GPU with less to compute than another waits for it, in communication or idle. */
#include "rules.h"

static const double least_difference = 0.15;

void rule_imbalance(struct time_budget *budget)
{
    static const enum account waits[] = {ACCOUNT_NCCL, ACCOUNT_UNEXPLAINED, ACCOUNT_SYNC,
                                         ACCOUNT_HOST, ACCOUNT_HOST_RANGE};
    const struct diagnosis *diagnosis = budget->diagnosis;
    const struct time_budget *busiest = budget;
    double mean_ns = 0;
    vec_each (gpu, &diagnosis->gpus) {
        const struct time_budget *other = &gpu->in[budget->phase];
        busiest = other->parts.compute_ns > busiest->parts.compute_ns ? other : busiest;
        mean_ns += (double)other->parts.compute_ns / (double)diagnosis->gpus.count;
    }
    int64_t less_ns = busiest->parts.compute_ns - budget->parts.compute_ns;
    if (diagnosis->has_straggler || diagnosis->is_broken ||
        budget->phase != diagnosis->main_phase ||
        (double)less_ns < least_difference * (double)busiest->parts.compute_ns ||
        !cost_reaches(&(struct cost){.ns = less_ns}, budget, USUAL_LEAST_SHARE))
        return;
    struct cost cost = {0};
    for (size_t i = 0; i < LENGTH(waits); i++)
        budget_draw(&cost, budget, waits[i], less_ns);
    struct finding *finding = finding_add(budget, "imbalance", "", &cost);
    if (!finding)
        return;
    struct short_text other = trace_gpu_name(diagnosis->input.selection->trace,
                                             busiest->on.subset->profile, busiest->on.gpu);
    /* At best, the work is shared evenly. */
    finding->gain_ns = MIN(cost.ns, number_rounded((double)busiest->parts.compute_ns - mean_ns));
    finding->remedy = REMEDY_BALANCE;
    finding->report = "overlap";
    finding->is_job_wide = true;
    finding->figure = FIGURE_STEP;
    buffer_format(&finding->title, "has less to compute than %s, and waits", other.text);
    buffer_format(&finding->evidence,
                  "It computes for %s, and %s for %s. It has %s of exposed communication, and is "
                  "idle for %s.",
                  budget_time(budget, budget->parts.compute_ns).text, other.text,
                  budget_time(budget, busiest->parts.compute_ns).text,
                  budget_time(budget, budget->parts.exposed_nccl_ns).text,
                  budget_time(budget, budget->parts.idle_ns).text);
    buffer_format(&finding->advice,
                  "Move work off %s: even out batch sizes, sequence lengths or pipeline stages. If "
                  "both run the same kernels, check that GPU's clocks and cooling.",
                  other.text);
}
