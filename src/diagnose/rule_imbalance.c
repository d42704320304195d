/* A GPU with less to compute than another waits for it, in communication or idle. */
#include "rules.h"

static const double least_difference = 0.15;

void rule_imbalance(struct diagnosis *diagnosis, struct ledger *ledger)
{
    static const enum account waits[] = {ACCOUNT_NCCL, ACCOUNT_UNEXPLAINED, ACCOUNT_SYNC,
                                         ACCOUNT_HOST, ACCOUNT_HOST_RANGE};
    const vec_ledgers *ledgers = &diagnosis->ledgers[ledger->phase];
    const struct ledger *busiest = ledger;
    double mean_ns = 0;
    vec_each (other, ledgers) {
        busiest = other->parts.compute_ns > busiest->parts.compute_ns ? other : busiest;
        mean_ns += (double)other->parts.compute_ns / (double)ledgers->count;
    }
    int64_t less_ns = busiest->parts.compute_ns - ledger->parts.compute_ns;
    if (diagnosis->has_straggler || diagnosis->is_broken ||
        ledger->phase != diagnosis->main_phase ||
        (double)less_ns < least_difference * (double)busiest->parts.compute_ns ||
        !cost_reaches(&(struct cost){.ns = less_ns}, ledger, USUAL_LEAST_SHARE))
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
    finding->report = "overlap";
    finding->is_job_wide = true;
    finding->figure = FIGURE_STEP;
    buffer_format(&finding->title, "has less to compute than %s, and waits", other.text);
    buffer_format(&finding->evidence,
                  "It computes for %s, and %s for %s. It has %s of exposed communication, and is "
                  "idle for %s.",
                  ledger_time(ledger, ledger->parts.compute_ns).text, other.text,
                  ledger_time(ledger, busiest->parts.compute_ns).text,
                  ledger_time(ledger, ledger->parts.exposed_nccl_ns).text,
                  ledger_time(ledger, ledger->parts.idle_ns).text);
    buffer_format(&finding->advice,
                  "Move work off %s: even out batch sizes, sequence lengths or pipeline stages. If "
                  "both run the same kernels, check that GPU's clocks and cooling.",
                  other.text);
}
