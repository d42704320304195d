/* Attention as two products with a softmax between them, which writes all its scores to memory. */
#include "rules.h"

void rule_attention(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    buffer_add(&finding->title, "runs attention that is not fused");
    buffer_add(&finding->evidence, "A softmax runs in kernels of its own between two matrix "
                                   "products, and no fused attention kernel runs.");
    finding_add_kernels(&finding->evidence, budget, &cost);
    struct advice advice = {
        "Use a fused attention kernel, which never writes the scores to memory.",
        .plain = "FlashAttention and cuDNN have them.",
        .pytorch = "Call torch.nn.functional.scaled_dot_product_attention, best with BF16 or "
                   "FP16 inputs.",
        .jax = "Call jax.nn.dot_product_attention with implementation=\"cudnn\"."};
    finding_advise(finding, budget, advice);
}
