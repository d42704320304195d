#include "support/test.h"
#include "trace/kernel_class.h"
#include "trace/kernel_names.h"

static struct kernel_class class_of(const char *name)
{
    struct classifier *classifier = classifier_new(&(struct family_rules){0});
    struct kernel_class class = classifier_class_of(classifier, name);
    classifier_free(classifier);
    return class;
}

TEST(kernels_of_each_library_get_their_family)
{
    static const char *const cases[][2] = {
        {"communication",
         "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<(unsigned long)4096>)"},
        {"communication", "_Z21ncclDevKernel_GenericP11ncclDevComm"},
        {"communication", "void rcclGenericKernel<1, false>(ncclDevComm *)"},
        {"communication", "void barrier_on_stream_kernel_threadgroup<(threadgroup_t)2>(int, int)"},
        {"communication", "nvshmemi_proxy_rma_entrypoint(void *, void *)"},
        {"communication",
         "void vllm::cross_device_reduce_2stage<__half, (int)8>(vllm::RankData *)"},
        {"communication", "void deep_ep::intranode::dispatch<(int)8, (int)768>(int4 *)"},
        {"communication", "void ep::combine<(int)8>(int4 *)"},
        {"communication",
         "void "
         "flashinfer::trtllm_allreduce_fusion::allreduce_fusion_kernel_oneshot_lamport<1>(int)"},
        {"communication", "kuserbuffers_pushrecv(int, int)"},
        {"communication",
         "void <unnamed>::multimem_all_reduce_kernel<c10::BFloat16, (int)16>(T1 *)"},
        {"other", "void pack_for_nccl_kernel<float>(float *)"},
        {"other", "void step::combine<(int)8>(int4 *)"},
        {"other", "dispatch(int *)"},
        {"other", "void solve<nccl_buffer, gemm_traits>(ncclComm *)"},
        {"gemm", "nvjet_tst_192x192_64x4_2x1_v_bz_coopB_bias_TNN"},
        {"gemm", "void cutlass::Kernel2<cutlass_80_simt_sgemm_128x64_8x5_nt_align1>(T1::Params)"},
        {"gemm", "triton_tem_fused_addmm_3"},
        {"convolution", "sm80_xmma_fprop_implicit_gemm_f16f16_f16f32_f32_nhwckrsc_nhwc"},
        {"convolution", "trt_turing_h1688cudnn_128x128_ldg8_relu_exp_interior_nhwc_tn_v1"},
        {"attention",
         "void "
         "cutlass::device_kernel<flash::enable_sm90<flash::FlashAttnFwdSm90<int>>>(T1::Params)"},
        {"attention", "cudnn_generated_fort_native_sdpa_sm90_flash_fprop_wgmma_f16_knob_7"},
        {"reduction", "sm50_xmma_pooling_fw_4d_FP16FP32NHWC_Average"},
        {"reduction", "triton_per_fused_add_convolution_native_layer_norm_0"},
        {"reduction", "void cub::DeviceScanKernel<cub::Policy, int *>(T2)"},
        {"reduction", "void "
                      "Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::"
                      "ParallelReduce<Energy>>(T1)"},
        {"elementwise", "triton_poi_fused_all_reduce_add_7"},
        {"elementwise",
         "void at::native::vectorized_elementwise_kernel<(int)4, at::native::softmax_helper>(int)"},
        {"layout", "void cudnn::ops::nchwToNhwcKernel<float, float>(int)"},
        {"layout", "void "
                   "at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda("
                   "int)::[lambda()]>(int)"},
        {"optimizer", "void at::native::<unnamed>::multi_tensor_apply_kernel<List<4>, "
                      "FusedAdamMathFunctor<float>>(T1)"},
        {"communication", "_ZN4vllm26cross_device_reduce_1stageI6__halfLi2EEEvPNS_8RankDataE"},
        {"communication", "void tensorrt_llm::kernels::twoshot_allreduce_kernel<(int)8>(T1 *)"},
        {"elementwise", "Mul_GPU_DT_FLOAT_DT_FLOAT_kernel"},
        {"layout", "loop_convert_fusion_3"},
        {"other", "computeFieldGradient(double *)"},
        {"other", "ray_cast_kernel(float *)"},
        {"other", "rayleigh_scattering"},
        {"other", "calc_normals_45_gpu"},
        {"other", "cardiac::ep::combine_currents(double *)"},
        {"other", "_ZN99short"},
        {"other", ""},
        {"other", "broken<(("},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        ck_assert_msg(!strcmp(family_key(class_of(cases[i][1]).family), cases[i][0]), "%s is %s",
                      cases[i][1], family_key(class_of(cases[i][1]).family));
}

TEST(a_product_says_how_it_is_computed)
{
    static const struct {
        enum arithmetic arithmetic;
        const char *name;
    } cases[] = {
        {ARITHMETIC_FP32, "ampere_sgemm_128x64_tn"},
        {ARITHMETIC_FP32, "sm80_xmma_gemm_f32f32_f32f32_f32_tn_n_tilesize64x256x8_ffma_aligna4"},
        {ARITHMETIC_FP32, "ampere_scudnn_128x32_relu_small_nn_v1"},
        {ARITHMETIC_HALF,
         "void implicit_convolve_sgemm<__nv_bfloat16, __nv_bfloat16, (int)1024>(int)"},
        {ARITHMETIC_HALF, "volta_fp16_sgemm_fp16_128x64_nn"},
        {ARITHMETIC_TF32, "sm80_xmma_gemm_f32f32_tf32f32_f32_nn_n_tilesize128x128x16_tensor16x8x8"},
        {ARITHMETIC_TF32,
         "void cutlass::Kernel<cutlass_80_tensorop_s1688gemm_64x64_32x6_tn_align4>(T1::Params)"},
        {ARITHMETIC_NARROW, "ampere_fp16_s1688gemm_fp16_128x128_ldg8_f2f_tn"},
        {ARITHMETIC_NARROW, "ampere_bf16_s16816gemm_bf16_128x256_ldg8_f2f_stages_64x3_tn"},
        {ARITHMETIC_NARROW, "nvjet_hsh_128x128_64x6_2x1_v_bz_TNT"},
        {ARITHMETIC_FP64, "volta_dgemm_128x64_nn"},
        {ARITHMETIC_TENSOR_FP64,
         "void cutlass::Kernel<cutlass_80_tensorop_d884gemm_64x32_16x4_nn_align1>(T1::Params)"},
        {ARITHMETIC_UNKNOWN, "void gemv2T_kernel_val<int, int, float>(T1)"},
        {ARITHMETIC_UNKNOWN, "my_matmul"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        ck_assert_msg(class_of(cases[i].name).arithmetic == cases[i].arithmetic, "%s",
                      cases[i].name);
}

TEST(only_a_compilers_counter_is_no_part_of_a_kernels_identity)
{
    static const char *const cases[][2] = {
        {"triton_poi_fused_add_7", "triton_poi_fused_add"},
        {"loop_add_fusion_12", "loop_add_fusion"},
        {"fusion.3", "fusion"},
        {"gemm_fusion_dot_9_0", "gemm_fusion_dot"},
        {"ampere_sgemm_128x64", "ampere_sgemm_128x64"},
        {"stage_2", "stage_2"},
        {"12", "12"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct buffer identity = {0};
        kernel_name_add_identity(&identity, cases[i][0]);
        ck_assert_str_eq(buffer_text(&identity), cases[i][1]);
        buffer_free(&identity);
    }
}

TEST(a_launcher_of_lambdas_is_named_for_the_function_that_has_the_lambda)
{
    struct buffer name = {0};
    kernel_name_add_short(
        &name, "void RAJA::forall_cuda_kernel<RAJA::exec<(int)256>, RAJA::numeric_iterator<long>, "
               "lulesh::CalcForce(Domain *, int)::[lambda(int) (instance 1)]>(T3)");
    ck_assert_str_eq(buffer_text(&name), "CalcForce forall_cuda_kernel");
    buffer_free(&name);
}
