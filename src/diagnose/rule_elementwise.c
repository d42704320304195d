/* Formulas that run as one kernel for each operation. */
#include "metric_evidence.h"
#include "rules.h"

void rule_elementwise(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    buffer_add(&finding->title, "runs chains of elementwise kernels that are not fused");
    buffer_add(&finding->evidence, "Four or more in a row each read and write whole tensors.");
    finding_add_kernels(&finding->evidence, budget, &cost);
    evidence_add_dram(&finding->evidence, budget, cost.account);
    struct advice advice = {"Fuse each chain into one kernel, which passes over memory once.",
                            .pytorch = budget->diagnosis->habits.compiles
                                           ? "Other parts are already compiled; "
                                             "TORCH_LOGS=graph_breaks shows why these are not."
                                           : "torch.compile does that.",
                            .jax = "Put them under jax.jit.",
                            .tensorflow = "Put them under tf.function(jit_compile=True).",
                            .cupy = "Use cupy.fuse or an ElementwiseKernel."};
    finding_advise(finding, budget, advice);
}
