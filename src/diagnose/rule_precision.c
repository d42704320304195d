/* Products, convolutions and attention that miss the tensor cores, or use them with wide types. */
#include "metric_evidence.h"
#include "rules.h"

static struct advice narrow_advice(const struct habits *habits)
{
    /* BF16 came with the eighth generation. */
    bool has_bf16 = habits->generation != 7;
    return (struct advice){
        has_bf16 ? "Compute them in BF16 or FP16, and check the accuracy."
                 : "Compute them in FP16, and check the accuracy.",
        .pytorch =
            has_bf16
                ? "Run the model under torch.autocast(\"cuda\", dtype=torch.bfloat16)."
                : "Run the model under torch.autocast(\"cuda\"), with a GradScaler for training.",
        .tensorrt = "Convert the model to FP16, and build the engine again.",
        .jax = "Give the layers that type as their dtype, and keep the parameters in float32.",
        .tensorflow = "Set a mixed-precision policy with keras.mixed_precision.set_global_policy."};
}

static void advise_fp32(struct finding *finding, const struct time_budget *budget, bool convolves)
{
    const struct habits *habits = &budget->diagnosis->habits;
    if (habits->is_model || habits->generation == 7)
        finding_advise(finding, budget, narrow_advice(habits));
    if (habits->generation == 7)
        return;
    struct advice advice = {
        habits->is_model
            ? "Or keep FP32 data and allow TF32, which the tensor cores run."
            : "If a mantissa of 10 bits is enough, allow TF32, which the tensor cores run.",
        .plain = convolves ? "cuDNN does so unless its math type is CUDNN_FMA_MATH."
                           : "In cuBLAS that is cublasSetMathMode with CUBLAS_TF32_TENSOR_OP_MATH.",
        .cupy = "Set CUPY_TF32=1.",
        .pytorch = convolves ? "That is torch.backends.cudnn.allow_tf32; if it is on, pad the "
                               "channels to multiples of 8."
                             : "That is torch.set_float32_matmul_precision(\"high\").",
        .jax = "That is the default, unless jax_default_matmul_precision is \"highest\"."};
    finding_advise(finding, budget, advice);
}

static void add_finding(struct time_budget *budget, enum account account, const char *subject)
{
    struct cost cost = budget_take(budget, account);
    struct finding *finding = finding_add(budget, "precision", subject, &cost);
    if (!finding)
        return;
    const char *what = family_phrase(event_class_of(cost.event)->kernel.class.family);
    bool is_mixed = budget->narrow_ns > cost.ns / 4;
    finding_add_kernels(&finding->evidence, budget, &cost);
    evidence_add_tensor(&finding->evidence, budget, account);
    if (!budget->diagnosis->habits.generation)
        buffer_add(&finding->evidence,
                   " The export does not say whether this GPU has tensor cores.");
    if (account == ACCOUNT_HALF) {
        buffer_format(&finding->title, "runs 16-bit %s without tensor cores", what);
        buffer_add(&finding->advice,
                   "The library fell back to plain kernels. Pad their sizes and channels to "
                   "multiples of 8, and use a type that this GPU's tensor cores have.");
        return;
    }
    buffer_format(&finding->title,
                  account == ACCOUNT_FP32 ? "runs %s in FP32, without tensor cores"
                                          : "runs %s in TF32, where 16 bits are usual",
                  what);
    if (is_mixed)
        buffer_format(&finding->advice,
                      "Other products already run in 16 bits or fewer, for %s. Find why these are "
                      "left out, and give them that type too if the accuracy allows.",
                      budget_time(budget, budget->narrow_ns).text);
    else if (account == ACCOUNT_FP32)
        advise_fp32(finding, budget,
                    event_class_of(cost.event)->kernel.class.family == FAMILY_CONVOLUTION);
    else
        finding_advise(finding, budget, narrow_advice(&budget->diagnosis->habits));
    /* Tensor cores run 16-bit types twice as fast as TF32. */
    finding->weight = account == ACCOUNT_TF32 ? 0.5 : 1;
}

void rule_precision(struct time_budget *budget)
{
    add_finding(budget, ACCOUNT_FP32, "fp32");
    add_finding(budget, ACCOUNT_TF32, "tf32");
    add_finding(budget, ACCOUNT_HALF, "16-bit");
}
