/* Communication that no compute hides. */
#include "analysis/collective.h"
#include "rules.h"

void rule_nccl(struct diagnosis *diagnosis, struct ledger *ledger)
{
    struct cost cost = ledger_take(ledger, ACCOUNT_NCCL);
    struct finding *finding = finding_add(diagnosis, ledger, "exposed-nccl", "", &cost);
    if (!finding)
        return;
    const struct breakdown *parts = &ledger->parts;
    struct collective longest = collective_of(cost.event);
    finding->report = "overlap";
    finding->figure = FIGURE_NCCL;
    buffer_add(&finding->title, "waits for NCCL with no compute beside it");
    buffer_format(
        &finding->evidence,
        "%s of its %s in NCCL is exposed. The worst is %s, exposed for %s in one piece; a kernel's "
        "time includes waiting for the other ranks.",
        duration_text(parts->exposed_nccl_ns).text, duration_text(parts->nccl_ns).text,
        longest.name.text, duration_text(cost.worst_ns).text);
    if (cost.ns < parts->exposed_nccl_ns - parts->exposed_nccl_ns / 20)
        buffer_format(&finding->evidence, " %s of it is waiting, which another finding counts.",
                      duration_text(parts->exposed_nccl_ns - cost.ns).text);
    buffer_add(&finding->advice,
               parts->exposed_nccl_ns == parts->nccl_ns
                   ? "None of it overlaps. Issue the collectives early and asynchronously, on "
                     "their own stream (async_op=True, or prefetching in FSDP), and wait only "
                     "where the result is needed."
                   : "Hide the rest, or send less: try smaller buckets so that the last one ends "
                     "sooner, communicate in BF16, or accumulate gradients over several steps. "
                     "If one rank is late, mend that first.");
}
