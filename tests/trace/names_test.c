#include "trace/kernel_names.h"
#include "trace/names.h"

#include "support/inspect.h"

TEST(kernel_name_loses_its_type_namespaces_and_arguments)
{
    static const char *const cases[][2] = {
        {"saxpy(int, float, float *)", "saxpy"},
        {"void flash::flash_fwd<Traits<(int)64>, (bool)1>(Params)", "flash_fwd"},
        {"void at::native::(anonymous namespace)::softmax<float>(T1 *)", "softmax"},
        {"void at::native::<unnamed>::max_pool<float>(int)", "max_pool"},
        {"void cut_short<float, std::array<", "cut_short"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_adds(cases[i][1], kernel_name_add_short, cases[i][0]);
}

TEST(generic_launcher_is_led_by_its_operation)
{
    assert_adds("GeluFunctor vectorized_elementwise_kernel", kernel_name_add_short,
                "void at::native::vectorized_elementwise_kernel<(int)4, "
                "at::native::GeluFunctor<float>, std::array<char *, (unsigned long)2>>(int, T2)");
}

#define AGENT "void thrust::cuda_cub::core::_kernel_agent<thrust::cuda_cub::"
#define KOKKOS "void Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::"

TEST(kernels_of_cub_thrust_cutlass_and_kokkos_are_led_by_their_functor)
{
    static const char *const cases[][2] = {
        {AGENT "__parallel_for::ParallelForAgent<thrust::cuda_cub::__transform::unary_transform_f<"
               "Entity*, thrust::device_ptr<float>, thrust::cuda_cub::__transform::no_stencil_tag, "
               "saxpy<float>, thrust::cuda_cub::__transform::always_true_predicate>, long>>(T2)",
         "saxpy _kernel_agent"},
        {AGENT "__parallel_for::ParallelForAgent<thrust::cuda_cub::__fill::functor<"
               "thrust::device_ptr<Point>, Point>, long>>(T2)",
         "__fill _kernel_agent"},
        {AGENT "__scan::ScanAgent<int*, int*, thrust::plus<int>, int>, int*>(T2)",
         "plus ScanAgent _kernel_agent"},
        {AGENT "__scan::InitAgent<cub::ScanTileState<int, (bool)1>, int>>(T2)",
         "InitAgent _kernel_agent"},
        {"void cub::CUB_200700_750_NS::detail::for_each::static_kernel<cub::detail::for_each::"
         "policy_hub_t::policy_500_t, long, cub::detail::for_each::op_wrapper_t<long, "
         "<unnamed>::scatter_rows, thrust::counting_iterator<int>>>(T2, T3)",
         "scatter_rows static_kernel"},
        {"void cub::detail::transform::transform_kernel<cub::detail::transform::policy_hub<(bool)1,"
         " cuda::std::tuple<float *>>::policy1200, long, cuda::always_true, scale, float *>(T2)",
         "scale transform_kernel"},
        {"void cub::DeviceReduceKernel<cub::DeviceReducePolicy<double, cub::Max>::Policy600, "
         "double *, unsigned int, cuda::std::__4::plus<void>, double>(T2)",
         "plus DeviceReduceKernel"},
        {"void cub::DeviceRadixSortHistogramKernel<cub::Policy800, false, Key, int>(int*)",
         "DeviceRadixSortHistogramKernel"},
        {"void cub::DeviceScanKernel<cub::AgentScanPolicy<128, 15", "DeviceScanKernel"},
        {"void cutlass::Kernel2<cutlass_80_simt_sgemm_128x128_8x4_nn_align1>(T1::Params)",
         "cutlass_80_simt_sgemm_128x128_8x4_nn_align1 Kernel2"},
        {"void cutlass::device_kernel<flash::enable_sm80_to_sm89<flash::FlashAttnFwdSm80<"
         "flash::CollectiveMainloopFwdSm80<(int)4>>>>(T1::Params)",
         "FlashAttnFwdSm80 device_kernel"},
        {"_ZN7cutlass13device_kernelINS_4gemm6kernel13GemmUniversalIN4cute5tupleIJiiiiEEEEEEEvNT_"
         "6ParamsE",
         "GemmUniversal device_kernel"},
        {"_ZN6Kokkos4Impl33cuda_parallel_launch_local_memoryINS0_11ParallelForI4AxpyNS_11Range"
         "PolicyIJNS_4CudaEEEES5_EEEEvT_",
         "Axpy cuda_parallel_launch_local_memory"},
        {KOKKOS "ParallelScanWithTotal<mesh::Offsets<int>, Kokkos::RangePolicy<>>>(T1)",
         "Offsets cuda_parallel_launch_local_memory"},
        {KOKKOS "ParallelFor<main::{lambda(int)#1}, Kokkos::RangePolicy<>, Kokkos::Cuda>>(T1)",
         "main cuda_parallel_launch_local_memory"},
        {KOKKOS "ParallelFor<Mesh<double>::smooth(int) const::[lambda(int) (instance 1)], "
                "Kokkos::RangePolicy<>, Kokkos::Cuda>>(T1)",
         "smooth cuda_parallel_launch_local_memory"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_adds(cases[i][1], kernel_name_add_short, cases[i][0]);
}

TEST(kernel_answers_to_any_word_of_its_arguments_before_its_function)
{
    const char *name = AGENT "__parallel_for::ParallelForAgent<unary_transform_f<saxpy>>>(Other)";
    ck_assert(kernel_name_answers_to(name, "unary_transform_f _kernel_agent"));
    ck_assert(!kernel_name_answers_to(name, "transform_f _kernel_agent"));
    ck_assert(!kernel_name_answers_to(name, "Other _kernel_agent"));
    ck_assert(!kernel_name_answers_to(name, "saxpy static_kernel"));
}

TEST(kernel_name_that_is_no_signature_stays_whole)
{
    static const char *const names[] = {"triton_poi_fused_add_0", "Conv_12 + Relu_13", "", "<(>"};
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_adds(names[i], kernel_name_add_short, names[i]);
}

TEST(call_name_loses_version_and_per_thread_suffixes)
{
    static const char *const cases[][2] = {
        {"cudaLaunchKernel_v7000", "cudaLaunchKernel"},
        {"cudaMemcpyAsync_ptsz_v7000", "cudaMemcpyAsync"},
        {"cuMemAlloc_v2", "cuMemAlloc"},
        {"my_vector", "my_vector"},
        {"_v2", "_v2"},
        {"", ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        require_equal(name_call_length(cases[i][0]), strlen(cases[i][1]));
}

TEST(numbers_that_count_are_left_out_of_a_group)
{
    static const char *const cases[][2] = {
        {"step 12", "step #"},
        {"Step 190 to 200", "Step # to #"},
        {"train_step_6", "train_step_#"},
        {"ProfilerStep#12", "ProfilerStep#"},
        {"epoch 3/10", "epoch #/#"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_adds(cases[i][1], name_group, cases[i][0]);
}

TEST(numbers_that_name_stay_in_a_group)
{
    static const char *const names[] = {"conv2", "/Slice_2", "layers.3", "pool 2d", "fp16"};
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_adds(names[i], name_group, names[i]);
}

TEST(activity_is_told_from_the_name)
{

    require_equal(name_call_activity("cudaStreamSynchronize"), ACTIVITY_SYNC);
    require_equal(name_call_activity("cudaMemsetAsync"), ACTIVITY_COPY);
    require_equal(name_call_activity("cuLaunchKernelEx"), ACTIVITY_LAUNCH);
    require_equal(name_call_activity("cudaMalloc"), ACTIVITY_CALL);
}

TEST(counters_are_found_with_their_place)
{
    const char *name = "aten::mm, seq = 12, op_id = 345, sizes = []";
    struct counters counters = name_find_counters(name, strlen(name));
    require_equal(counters.flags, CLASS_HAS_SEQ | CLASS_HAS_OP_ID);
    require_equal(counters.at, strlen("aten::mm"));
    ck_assert_str_eq(name + counters.end, ", sizes = []");
    require_equal(counters.seq, 12);
    require_equal(counters.op_id, 345);
}

TEST(number_that_would_not_print_back_the_same_is_no_counter)
{
    static const char *const names[] = {"a, seq = 007", "a, seq = 4294967296", "a, seq = -1",
                                        "a, seq = 1x",  "a, seq = ",           "a,"};
    for (size_t i = 0; i < LENGTH(names); i++)
        require_equal(name_find_counters(names[i], strlen(names[i])).flags, 0);
}
