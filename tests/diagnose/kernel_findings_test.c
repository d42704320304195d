/*
 * The rules on what kernels do. Each has a program in which it speaks, and one in which it must
 * not.
 */
#include "support/training.h"

#define ADD "at::native::elementwise_kernel<CUDAFunctor_add>"
#define MUL "at::native::elementwise_kernel<MulFunctor>"
#define SQRT "at::native::elementwise_kernel<at::native::sqrt_kernel_cuda>"
#define CAST "at::native::elementwise_kernel<bfloat16_copy_kernel_cuda>"
#define SCALE_ALL "at::native::multi_tensor_apply_kernel<BinaryOpScalarFunctor>"
#define UPDATE_ALL "at::native::multi_tensor_apply_kernel<PointwiseOpScalarFunctor>"
#define FUSED_ADAM "at::native::multi_tensor_apply_kernel<FusedAdamMathFunctor>"
#define SOFTMAX "void softmax_warp_forward<float>(float *)"
#define FP32 "ampere_sgemm_128x64_tn"
#define TF32 "sm80_xmma_gemm_f32f32_tf32f32_f32_nn_n_tensor16x8x8"
#define BF16 "ampere_bf16_s16816gemm_bf16_128x256_tn"
#define CONVOLUTION "sm80_xmma_fprop_implicit_gemm_f16f16_f16f32_f32_tensor16x8x16"

/* Eleven steps of these kernels, each of 1 ms. */
static void write_steps(const char *const kernels[])
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 11; step++) {
        sim_push(&sim, "step %d", step);
        for (size_t i = 0; kernels[i]; i++)
            sim_kernel(&sim, kernels[i], MS(1));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
}

static const json_t *diagnosis(void)
{
    static int count;
    return json_of("diagnose", "run.sqlite", "--session",
                   kept(memory_format("session%d", count++)));
}

#define diagnosis_of(...) (write_steps(WORDS(__VA_ARGS__)), diagnosis())

static void assert_first(const json_t *result, const char *id, int64_t step_ns, const char *advice)
{
    ck_assert_str_eq(text_at(row_at(result, 0), "id"), id);
    ck_assert_int_eq(integer_at(row_at(result, 0), "step_cost_ns"), step_ns);
    assert_contains(text_at(row_at(result, 0), "advice"), advice);
}

TEST(products_in_fp32_get_the_advice_of_their_framework)
{
    assert_first(diagnosis_of(FP32, ADD, FP32), "precision-fp32-gpu0", MS(2), "torch.autocast");
    const json_t *result = diagnosis_of(FP32, "solve", FP32);
    assert_first(result, "precision-fp32-gpu0", MS(2), "cublasSetMathMode");
    assert_lacks(column_of(result, "advice"), "torch");
    result = diagnosis_of(BF16, ADD, FP32);
    assert_first(result, "precision-fp32-gpu0", MS(1), "already run in 16 bits");
    assert_lacks(column_of(result, "advice"), "autocast");
    assert_first(diagnosis_of("ampere_scudnn_128x32", ADD), "precision-fp32-gpu0", MS(1),
                 "cudnn.allow_tf32");
    assert_first(diagnosis_of(TF32, ADD, TF32), "precision-tf32-gpu0", MS(2), "bfloat16");
    assert_first(diagnosis_of("ampere_fp16_sgemm_fp16_nn", ADD), "precision-16-bit-gpu0", MS(1),
                 "multiples of 8");
}

TEST(precision_is_no_fault_where_nothing_narrower_is_usual_or_possible)
{
    ck_assert_str_eq(faults_in(diagnosis_of(BF16, ADD, BF16)), "");
    ck_assert_str_eq(faults_in(diagnosis_of(TF32, "solve", TF32)), "");
    ck_assert_str_eq(faults_in(diagnosis_of("ampere_dgemm_64x64_nn", ADD, "ampere_dgemm_64x64_nn")),
                     "");
    ck_assert_str_eq(
        faults_in(diagnosis_of("maxwell_sgemm_128x64_nn", ADD, "maxwell_sgemm_128x64_nn")), "");
}

TEST(layout_changes_and_casts_are_found_and_lookups_are_not)
{
    assert_first(diagnosis_of("nchwToNhwcKernel", CONVOLUTION, CONVOLUTION, "nhwcToNchwKernel"),
                 "layout-channels-gpu0", MS(2), "channels_last");
    const json_t *result = diagnosis_of(CAST, BF16, BF16);
    assert_first(result, "layout-copies-gpu0", MS(1), "one type");
    assert_lacks(
        column_of(diagnosis_of("nhwcAddPaddingKernel", CONVOLUTION, CONVOLUTION), "advice"),
        "channels_last");
    ck_assert_str_eq(faults_in(diagnosis_of("indexSelectLargeIndex", BF16, BF16)), "");
}

TEST(a_softmax_between_products_is_attention_unless_it_is_a_loss_or_a_router)
{
    assert_first(diagnosis_of(BF16, MUL, SOFTMAX, BF16), "unfused-attention-gpu0", MS(2),
                 "scaled_dot_product_attention");
    ck_assert_str_eq(faults_in(diagnosis_of(BF16, SOFTMAX, "nll_loss_forward_kernel", BF16)), "");
    ck_assert_str_eq(faults_in(diagnosis_of(BF16, BF16, SOFTMAX)), "");
    ck_assert_str_eq(faults_in(diagnosis_of(BF16, SOFTMAX, BF16)), "");
    ck_assert_str_eq(faults_in(diagnosis_of("flash_fwd_kernel", BF16, SOFTMAX, BF16)), "");
}

TEST(a_chain_of_elementwise_kernels_is_found_unless_it_is_short_or_compiled)
{
    assert_first(diagnosis_of(BF16, MUL, ADD, MUL, ADD, BF16), "elementwise-runs-gpu0", MS(4),
                 "torch.compile");
    assert_first(diagnosis_of("cupy_add", "cupy_multiply", "cupy_exp", "cupy_add"),
                 "elementwise-runs-gpu0", MS(4), "cupy.fuse");
    ck_assert_str_eq(faults_in(diagnosis_of(BF16, MUL, ADD, BF16, MUL, ADD)), "");
    ck_assert_str_eq(faults_in(diagnosis_of("triton_poi_fused_add_0", "triton_poi_fused_mul_1",
                                            "triton_poi_fused_exp_2", "triton_poi_fused_neg_3")),
                     "");
}

TEST(an_optimiser_is_found_unless_it_is_fused)
{
    assert_lacks(faults_in(diagnosis_of(BF16, MUL, SQRT, MUL, SQRT, MUL, SQRT, MUL, SQRT)),
                 "optimizer");
    assert_first(diagnosis_of("norm_backward", MUL, SQRT, MUL, SQRT, MUL, SQRT, MUL, SQRT),
                 "unfused-optimizer-gpu0", MS(8), "fused=True");
    assert_first(diagnosis_of(BF16, SCALE_ALL, UPDATE_ALL), "unfused-optimizer-gpu0", MS(2),
                 "fused=True");
    ck_assert_str_eq(faults_in(diagnosis_of(BF16, BF16, SCALE_ALL, FUSED_ADAM)), "");
    assert_lacks(faults_in(diagnosis_of(SQRT, BF16, SQRT, BF16, SQRT, BF16, SQRT, BF16)),
                 "optimizer");
}

TEST(a_grid_is_too_small_only_for_a_known_gpu_with_twice_the_multiprocessors)
{
    write_steps(WORDS("relax", "smooth", "measure"));
    ck_assert_str_eq(faults_in(diagnosis()), "");
    change_export("run.sqlite", "INSERT INTO TARGET_INFO_GPU (id, name, busLocation, cuDevice, "
                                "smCount) VALUES (0, 'G', '1', 0, 132)");
    ck_assert_str_eq(faults_in(diagnosis()), "");
    change_export("run.sqlite",
                  "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridX = 4 WHERE rowid %% 3 = 0");
    assert_first(diagnosis(), "small-grids-gpu0", MS(1), "more blocks");
}

static const json_t *diagnosis_of_times(int64_t (*time_ns)(int step), bool grids_follow)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 21; step++) {
        sim_push(&sim, "step %d", step);
        sim_kernel(&sim, BF16, time_ns(step));
        sim_kernel(&sim, BF16, MS(3));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
    if (grids_follow)
        change_export("run.sqlite",
                      "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridX = (end - start) / 1000");
    return diagnosis();
}

static int64_t jumping_ns(int step)
{
    return step == 3 || step == 4 || step == 9 || step == 13 || step == 16 ? MS(2) : MS(1);
}

static int64_t growing_ns(int step)
{
    return MS(1) + step * US(50);
}

TEST(times_that_jump_between_equal_launches_suggest_a_shared_gpu)
{
    assert_first(diagnosis_of_times(jumping_ns, false), "unsteady-gpu-gpu0", MS(5) / 20,
                 "nvidia-smi");
    assert_lacks(faults_in(diagnosis_of_times(jumping_ns, true)), "unsteady");
    assert_lacks(faults_in(diagnosis_of_times(growing_ns, false)), "unsteady");
}

TEST(a_busy_gpu_is_told_which_families_bound_it_and_an_idle_one_is_not)
{
    const json_t *finding = row_at(diagnosis_of(BF16, BF16, BF16, "flash_fwd_kernel"), 0);
    assert_contains(text_at(finding, "title"),
                    "bound by compute: matrix products 75%, attention 25%");
    assert_contains(text_at(finding, "advice"), "--scale family:gemm=0.5");
    ck_assert_int_le(llabs(integer_at(finding, "step_gain_ns") - MS(3)), US(30));
    write_training("run.sqlite", .fault = FAULT_LOADER, .fault_us = 9000);
    ck_assert_str_eq(column_of(diagnosis(), "rule"), "starved");
}
