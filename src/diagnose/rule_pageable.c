/* Copies with pageable memory, which the driver stages, and which block even when Async. */
#include "metric_evidence.h"
#include "rules.h"

void rule_pageable(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    int64_t staging_ns = MIN(budget->idleness.by_reason[REASON_PAGEABLE_COPY].ns, cost.ns);
    finding->report = "copies";
    finding->figure = staging_ns > cost.ns / 2 ? FIGURE_IDLE : FIGURE_COPY;
    buffer_add(&finding->title, "waits for copies with pageable memory");
    finding_add_range(&finding->title, cost.event);
    buffer_format(&finding->evidence,
                  "They run for %s with no kernel beside them, and the GPU waits another %s for "
                  "the host to stage them.",
                  budget_time(budget, cost.ns - staging_ns).text,
                  budget_time(budget, staging_ns).text);
    if (cost.event.profile && event_kind(cost.event) == EVENT_COPY)
        evidence_add_copies(&finding->evidence, budget, cost.account,
                            event_class_of(cost.event)->memory.direction);
    struct advice advice = {
        "Pin the host's buffers and copy asynchronously, so that the copies run at "
        "full speed beside the kernels.",
        .plain = "Use cudaMallocHost and cudaMemcpyAsync.",
        .tensorrt = "Use cudaMallocHost and cudaMemcpyAsync.",
        .cupy = "cupyx.empty_pinned makes such an array.",
        .pytorch = "Use pin_memory=True and non_blocking=True."};
    finding_advise(finding, budget, advice);
}
