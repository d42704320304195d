/* Allocating and freeing in the loop. Once, at the start, is no fault. */
#include "rules.h"

enum { FEWEST_WITHOUT_STEPS = 5 };

void rule_allocation(struct diagnosis *diagnosis, struct ledger *ledger)
{
    struct cost cost = ledger_take(ledger, ACCOUNT_ALLOCATION);
    struct finding *finding = finding_add(diagnosis, ledger, "allocation", "", &cost);
    if (!finding)
        return;
    bool repeats = ledger->steps || cost.count >= FEWEST_WITHOUT_STEPS;
    buffer_format(&finding->title, "waits for %.60s", event_name(cost.event));
    finding_add_range(&finding->title, cost.event);
    buffer_add(&finding->title, repeats ? ", again and again" : "");
    finding_add_idle_by(&finding->evidence, ledger, REASON_ALLOCATION);
    if (ledger->steps)
        buffer_format(&finding->evidence, " %s of that is in steady steps.",
                      duration_text(cost.ns).text);
    buffer_add(&finding->advice,
               repeats ? "Allocate once and reuse the buffers, or use a pool (cudaMallocAsync). In "
                         "PyTorch, drop empty_cache() from the loop, keep shapes fixed, "
                         "and try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
                       : "Allocate before the work starts, and free after it ends.");
}
