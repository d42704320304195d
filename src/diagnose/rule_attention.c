/* Attention as two products with a softmax between them, which writes all its scores to memory. */
#include "rules.h"

void rule_attention(struct diagnosis *diagnosis, struct time_budget *budget)
{
    struct cost cost = budget_take(budget, ACCOUNT_ATTENTION);
    struct finding *finding =
        finding_add_compute(diagnosis, budget, "unfused-attention", "", &cost);
    if (!finding)
        return;
    buffer_add(&finding->title, "runs attention that is not fused");
    buffer_add(&finding->evidence, "A softmax runs in kernels of its own between two matrix "
                                   "products, and no fused attention kernel runs.");
    finding_add_kernels(&finding->evidence, budget, &cost);
    finding_advise(
        finding, diagnosis,
        (struct advice){
            "Use a fused attention kernel, which never writes the scores to memory.",
            {.plain = "FlashAttention and cuDNN have them.",
             .pytorch = "Call torch.nn.functional.scaled_dot_product_attention, best with BF16 or "
                        "FP16 inputs.",
             .jax = "Call jax.nn.dot_product_attention with implementation=\"cudnn\"."}});
}
