/* Allocating and freeing in the loop. Outside it, the advice is milder. */
#include "rules.h"

enum { FEWEST_WITHOUT_STEPS = 5 };

void rule_allocation(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    bool repeats =
        budget->steps || (budget->phase == PHASE_RUN && cost.count >= FEWEST_WITHOUT_STEPS);
    buffer_format(&finding->title, "waits for %.60s", event_name(cost.event));
    finding_add_range(&finding->title, cost.event);
    buffer_add(&finding->title, repeats ? ", again and again" : "");
    finding_add_idle_by(&finding->evidence, budget, REASON_ALLOCATION);
    struct advice advice = {"Allocate once and reuse the buffers.",
                            .plain = "Or take them from a pool, with cudaMallocAsync.",
                            .pytorch =
                                "Drop empty_cache() from the loop, keep shapes fixed, and try "
                                "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."};
    if (!repeats)
        advice =
            (struct advice){.what = "Allocate before the work starts, and free after it ends."};
    finding_advise(finding, budget, advice);
}
