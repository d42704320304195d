/* Communication that no compute hides. */
#include "job/collective.h"
#include "metric_evidence.h"
#include "rules.h"

void rule_nccl(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    const struct breakdown *parts = &budget->parts;
    struct collective longest = collective_of(cost.event);
    finding->report = "overlap";
    finding->figure = FIGURE_NCCL;
    buffer_add(&finding->title, "waits for communication with no compute beside it");
    buffer_format(
        &finding->evidence,
        "It communicates for %s, of which %s is exposed. The worst is %s, exposed for %s in one "
        "piece; a kernel's time includes waiting for the other ranks.",
        budget_time(budget, parts->nccl_ns).text,
        number_percent((double)parts->exposed_nccl_ns / (double)MAX(parts->nccl_ns, 1)).text,
        longest.operation ? collective_type_name(longest.operation) : event_name(cost.event),
        duration_text(cost.worst_ns).text);
    if (cost.ns < parts->exposed_nccl_ns - parts->exposed_nccl_ns / 20)
        buffer_format(&finding->evidence, " %s of it is waiting, which another finding counts.",
                      budget_time(budget, parts->exposed_nccl_ns - cost.ns).text);
    evidence_add_links(&finding->evidence, budget, cost.account);
    struct advice advice = {
        "Hide the rest, or send less, as in a narrower type. If one rank is late, mend that first.",
        .pytorch = "For gradients, try smaller buckets so that the last one ends sooner, or "
                   "accumulate over several steps."};
    if (parts->exposed_nccl_ns == parts->nccl_ns)
        advice =
            (struct advice){"None of it overlaps. Issue it early, on a stream of its own, and wait "
                            "only where the result is needed. Where the next kernel needs it at "
                            "once, send less or use fewer GPUs in the group.",
                            .pytorch = "Collectives take async_op=True, and FSDP can prefetch."};
    if (!budget->diagnosis->habits.trains || !event_means(cost.event, MEANS_NCCL))
        advice.pytorch = NULL;
    finding_advise(finding, budget, advice);
}
