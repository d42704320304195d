/* Kernels so short that launching them takes longer than running them. */
#include "rules.h"

void rule_tiny_kernels(struct diagnosis *diagnosis, struct ledger *ledger)
{
    struct cost cost = ledger_take(ledger, ACCOUNT_TINY_KERNELS);
    struct finding *finding = finding_add(diagnosis, ledger, "launch-bound", "", &cost);
    if (!finding)
        return;
    struct tiny_run worst = ledger->runs.at[0];
    int64_t kernels = 0;
    int64_t busy_ns = 0;
    int64_t between_ns = 0;
    vec_each (run, &ledger->runs) {
        kernels += run->kernels;
        busy_ns += run->busy_ns;
        between_ns += span_length(run->span) - run->busy_ns;
        if (span_length(run->span) - run->busy_ns > span_length(worst.span) - worst.busy_ns)
            worst = *run;
    }
    finding->window = worst.span;
    finding->report = "launches --by run";
    buffer_add(&finding->title, "is bound by the launches of small kernels");
    buffer_format(
        &finding->evidence,
        "%s under 10 µs, in %s, work for %s with %s between them. The worst run starts with %.60s",
        number_of(kernels, "kernel").text, number_of((int64_t)ledger->runs.count, "run").text,
        duration_text(busy_ns).text, duration_text(between_ns).text, event_name(worst.first));
    finding_add_range(&finding->evidence, worst.first);
    buffer_add(&finding->evidence, ".");
    buffer_add(&finding->advice,
               "Launch fewer, larger kernels: fuse them with torch.compile or a fused optimiser, "
               "batch the small tensors, or replay the run as a CUDA graph.");
}
