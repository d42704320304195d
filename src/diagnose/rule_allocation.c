/* Allocating and freeing in the loop. Outside it, the advice is milder. */
#include "rules.h"

enum { FEWEST_WITHOUT_STEPS = 5 };

void rule_allocation(struct diagnosis *diagnosis, struct ledger *ledger)
{
    struct cost cost = ledger_take(ledger, ACCOUNT_ALLOCATION);
    struct finding *finding = finding_add(diagnosis, ledger, "allocation", "", &cost);
    if (!finding)
        return;
    bool repeats =
        ledger->steps || (ledger->phase == PHASE_RUN && cost.count >= FEWEST_WITHOUT_STEPS);
    buffer_format(&finding->title, "waits for %.60s", event_name(cost.event));
    finding_add_range(&finding->title, cost.event);
    buffer_add(&finding->title, repeats ? ", again and again" : "");
    finding_add_idle_by(&finding->evidence, ledger, REASON_ALLOCATION);
    struct advice advice = {"Allocate once and reuse the buffers.",
                            {.plain = "Or take them from a pool, with cudaMallocAsync.",
                             .pytorch =
                                 "Drop empty_cache() from the loop, keep shapes fixed, and try "
                                 "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."}};
    if (!repeats)
        advice =
            (struct advice){.what = "Allocate before the work starts, and free after it ends."};
    finding_advise(finding, diagnosis, advice);
}
