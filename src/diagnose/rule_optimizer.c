/* An optimiser that passes over each parameter once for each operation of its formula. */
#include "rules.h"

void rule_optimizer(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    bool is_batched = event_class_of(cost.event)->kernel.class.family == FAMILY_OPTIMIZER;
    buffer_add(&finding->title, "runs an optimiser that is not fused");
    buffer_add(&finding->evidence,
               is_batched ? "The update has a kernel for each operation, over many tensors at once."
                          : "The update has a kernel for each operation on each tensor.");
    finding_add_kernels(&finding->evidence, budget, &cost);
    struct advice advice = {"Do the whole update in one kernel, which reads each tensor once.",
                            .pytorch =
                                "Pass fused=True to torch.optim's Adam, AdamW or SGD; for an "
                                "optimiser of your own, put its step under torch.compile.",
                            .jax = "Put the update inside the jitted step.",
                            .tensorflow = "Compile the step with jit_compile=True."};
    finding_advise(finding, budget, advice);
}
