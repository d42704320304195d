/* cudaMemcpy and cudaMemset, which hold the host until they are done. */
#include "rules.h"

void rule_blocking_copies(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    buffer_format(&finding->title, "waits while the host is blocked in %.60s",
                  event_name(cost.event));
    finding_add_range(&finding->title, cost.event);
    finding_add_idle_by(&finding->evidence, budget, REASON_BLOCKING_COPY);
    struct advice advice = {"Copy and fill asynchronously, on the stream that needs the "
                            "data, and wait only where the host reads it.",
                            .plain = "Use cudaMemcpyAsync and cudaMemsetAsync.",
                            .pytorch = "Pass non_blocking=True."};
    finding_advise(finding, budget, advice);
}
