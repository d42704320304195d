#include "model.h"

#include <stddef.h>

#define GEMM(name, us, x, y)                                       \
    {                                                              \
        "sm90_gemm_bf16_" name, NULL, us, {x, y}, 384, 168, 196608 \
    }
#define POINTWISE(functor, us)                                                            \
    {                                                                                     \
        "vectorized_elementwise_kernel",                                                  \
            "void at::native::vectorized_elementwise_kernel<(int)4, at::native::" functor \
            "<c10::BFloat16>, std::array<char *, (unsigned long)3>>(int, T2, T3)",        \
            us, {16384, 1}, 128, 26, 0                                                    \
    }
#define NAMED(space, base, us, x, block, shared)                                                \
    {                                                                                           \
        base, "void " space "::" base "<c10::BFloat16, float>(const T1 *, T1 *, int, int)", us, \
            {x, 1}, block, 64, shared                                                           \
    }

const struct block model_forward[LAYER_BLOCKS] = {
    {"attention",
     {{"aten::layer_norm", {NAMED("at::native", "layer_norm_kernel", 90, 8192, 128, 24)}},
      {"aten::linear", {GEMM("128x256x64_tn", 820, 64, 48)}},
      {"aten::scaled_dot_product_attention",
       {NAMED("flash", "flash_fwd_kernel", 1350, 2048, 256, 98304)}},
      {"aten::linear", {GEMM("128x128x64_tn", 310, 64, 32)}},
      {"aten::add", {POINTWISE("CUDAFunctor_add", 55)}}}},
    {"mlp",
     {{"aten::layer_norm", {NAMED("at::native", "layer_norm_kernel", 90, 8192, 128, 24)}},
      {"aten::linear", {GEMM("128x256x64_tn", 1080, 64, 64)}},
      {"aten::gelu", {POINTWISE("GeluFunctor", 190)}},
      {"aten::linear", {GEMM("256x128x64_tn", 1040, 32, 32)}},
      {"aten::add", {POINTWISE("CUDAFunctor_add", 55)}}}},
};

const struct block model_backward = {
    NULL,
    {{"MlpBackward",
      {GEMM("256x128x64_nn", 2100, 32, 32), POINTWISE("GeluBackwardFunctor", 260),
       GEMM("128x256x64_nt", 2150, 64, 64)}},
     {"LayerNormBackward", {NAMED("at::native", "layer_norm_grad_kernel", 170, 8192, 128, 24)}},
     {"AttentionBackward",
      {GEMM("128x128x64_nn", 620, 64, 32),
       NAMED("flash", "flash_bwd_kernel", 3100, 2048, 256, 163840),
       GEMM("128x256x64_nt", 1600, 64, 48)}},
     {"LayerNormBackward", {NAMED("at::native", "layer_norm_grad_kernel", 170, 8192, 128, 24)}}},
};

const struct block model_head = {
    "loss",
    {{"aten::linear", {GEMM("128x256x64_tn", 2300, 64, 196)}},
     {"aten::cross_entropy_loss",
      {NAMED("at::native", "softmax_forward_kernel", 640, 8192, 1024, 128),
       NAMED("at::native", "nll_loss_kernel", 20, 1, 32, 256)}}},
};

const struct block model_optimizer = {
    "optimizer",
    {{"clip_grad_norm",
      {NAMED("at::native", "l2_norm_kernel", 480, 320, 512, 2048), POINTWISE("MulFunctor", 390)}},
     {"AdamW.step",
      {NAMED("at::native", "fused_adam_kernel", 1450, 320, 512, 0),
       NAMED("at::native", "fused_adam_kernel", 1450, 320, 512, 0),
       NAMED("at::native", "fused_adam_kernel", 900, 200, 512, 0)}}},
};

const struct kernel model_all_reduce = {
    "ncclDevKernel_AllReduce_Sum_bf16_RING_LL",
    "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)",
    4300,
    {24, 1},
    544,
    96,
    82240};
