/* Modules that are loaded or compiled while the GPU waits. */
#include "rules.h"

void rule_loading(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    (void)cost;
    buffer_add(&finding->title, "waits for modules to be loaded or compiled");
    finding_add_idle_by(&finding->evidence, budget, REASON_LOADING);
    buffer_add(&finding->advice, budget->steps
                                     ? "It happens in steady steps, so look for shapes that change "
                                       "and force a new compilation, and pad them to a few sizes."
                                     : "Warm up before the part that you time, and build for this "
                                       "GPU's architecture so that nothing is compiled from PTX.");
}
