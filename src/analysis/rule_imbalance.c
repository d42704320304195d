/* A GPU with less to compute than another waits for it, inside NCCL or idle. */
#include "rules.h"

static const double least_difference = 0.15;

void rule_imbalance(struct diagnosis *diagnosis, struct ledger *ledger)
{
    static const enum account waits[] = {ACCOUNT_NCCL, ACCOUNT_UNEXPLAINED, ACCOUNT_SYNC,
                                         ACCOUNT_HOST, ACCOUNT_HOST_RANGE};
    const struct ledger *busiest = ledger;
    double mean_ns = 0;
    vec_each (other, &diagnosis->ledgers) {
        busiest = other->parts.compute_ns > busiest->parts.compute_ns ? other : busiest;
        mean_ns += (double)other->parts.compute_ns / (double)diagnosis->ledgers.count;
    }
    int64_t less_ns = busiest->parts.compute_ns - ledger->parts.compute_ns;
    if (diagnosis->has_straggler ||
        (double)less_ns < least_difference * (double)busiest->parts.compute_ns ||
        !cost_matters(diagnosis, &(struct cost){.ns = less_ns}, ledger->parts.span_ns))
        return;
    struct cost cost = {0};
    int64_t largest_ns = 0;
    for (size_t i = 0; i < LENGTH(waits); i++)
        ledger_draw(&cost, ledger, waits[i], less_ns, &largest_ns);
    struct finding *finding = finding_add(diagnosis, ledger, "imbalance", "", &cost);
    if (!finding)
        return;
    struct word other = trace_gpu_name(diagnosis->diagnosing->selection->trace,
                                       busiest->on.subset->profile, busiest->on.gpu);
    /* At best, the work is shared evenly. */
    finding->gain_ns = MIN(cost.ns, number_rounded((double)busiest->parts.compute_ns - mean_ns));
    if (finding->step_gain_ns > 0)
        finding->step_gain_ns = number_rounded((double)finding->step_gain_ns *
                                               (double)finding->gain_ns / (double)cost.ns);
    finding->report = "overlap";
    finding->is_job_wide = true;
    finding->figure = FIGURE_STEP;
    buffer_format(&finding->title, "has less to compute than %s, and waits", other.text);
    buffer_format(
        &finding->evidence,
        "It computes for %s, and %s for %s. It has %s of exposed NCCL, and is idle for %s.",
        duration_text(ledger->parts.compute_ns).text, other.text,
        duration_text(busiest->parts.compute_ns).text,
        duration_text(ledger->parts.exposed_nccl_ns).text,
        duration_text(ledger->parts.idle_ns).text);
    buffer_format(&finding->advice,
                  "Move work off %s: even out batch sizes, sequence lengths or pipeline stages. If "
                  "both run the same kernels, check that GPU's clocks and cooling.",
                  other.text);
}
