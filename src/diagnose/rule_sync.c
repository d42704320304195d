/* The host waits for the GPU to finish, and the GPU then waits for the host. */
#include "rules.h"

void rule_sync(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    finding->report = "gaps";
    finding->window = span_union(cost.worst, event_span(cost.event));
    buffer_format(&finding->title, "runs dry after %.60s", event_name(cost.event));
    finding_add_range(&finding->title, cost.event);
    buffer_format(&finding->evidence,
                  "The host waits for the GPU, so nothing is queued when the GPU finishes. Without "
                  "the waits, %s of these gaps would be covered. One lasts %s, after a wait of %s.",
                  budget_time(budget, cost.ns).text, duration_text(span_length(cost.worst)).text,
                  duration_text(span_length(event_span(cost.event))).text);
    struct advice advice = {
        "Remove the wait, or make it rarer: keep values on the GPU, read them every N steps, "
        "and order streams with events.",
        .pytorch = "Look for .item(), .cpu(), synchronize(), and tensors in an if.",
        .jax = "Look for block_until_ready(), and arrays that are printed or turned into NumPy's.",
        .cupy = "Look for .get(), asnumpy(), and arrays in an if."};
    finding_advise(finding, budget, advice);
}
