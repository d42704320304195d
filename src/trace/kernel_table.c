#include "kernel_table.h"

const char wrapper_words[] =
    "^kernel$ ^kernel2$ ^device_kernel$ ^cuda_parallel_launch ^_kernel_agent$ ^static_kernel$";

#define PYTORCH_ELEMENTWISE "elementwise_kernel"
#define MULTI_TENSOR "^multi_tensor_apply"

const struct kernel_row family_rows[] = {
    /*
     * NCCL and RCCL; NVSHMEM; vLLM and SGLang; DeepEP; TensorRT-LLM and FlashInfer;
     * TransformerEngine; PyTorch's symmetric memory.
     */
    {FAMILY_COMMUNICATION, TRAIT_NONE, "^nccl ^rccl ^mscclkernel", NULL},
    {FAMILY_ELEMENTWISE, TRAIT_FILL, "^nvshmemi_init_array", NULL},
    {FAMILY_COMMUNICATION, TRAIT_NONE,
     "^nvshmemi_ ^alltoall_on_stream_kernel ^broadcast_on_stream_kernel ^fcollect_on_stream_kernel "
     "^rdxn_on_stream_kernel ^reducescatter_on_stream_kernel ^barrier_on_stream_kernel "
     "^sync_on_stream_kernel",
     NULL},
    {FAMILY_COMMUNICATION, TRAIT_NONE,
     "^cross_device_reduce_ ^all_reduce_one_shot ^all_reduce_two_shot", NULL},
    {FAMILY_LAYOUT, TRAIT_NONE, "_epilogue _prologue", "::deep_ep::"},
    {FAMILY_COMMUNICATION, TRAIT_NONE,
     "^dispatch$ ^dispatch_impl ^dispatch_kernel ^combine$ ^combine_impl ^combine_kernel ^notify_ "
     "^cached_notify ^barrier ^hybrid_dispatch ^hybrid_combine ^device_sync",
     "::deep_ep:: ::ep:: ::hybrid_ep::"},
    {FAMILY_COMMUNICATION, TRAIT_NONE,
     "allreduce_fusion_kernel shotallreduce shot_allreduce shot_all_reduce ::mscclpp:: "
     "^moealltoall ^moea2adispatch ^moea2acombine",
     NULL},
    {FAMILY_COMMUNICATION, TRAIT_NONE, "^userbuffers_ ^kuserbuffers_", NULL},
    {FAMILY_COMMUNICATION, TRAIT_NONE, "^multimem_", NULL},
    {FAMILY_COMMUNICATION, TRAIT_NONE, "^barrier_kernel _signal_kernel ^alltoallv",
     "::symmetric_memory:: ::nvshmem_extension::"},

    /*
     * Inductor's prefix says what a kernel is. The rest of the name lists the operators it came
     * from.
     */
    {FAMILY_ELEMENTWISE, TRAIT_COMPILED, "^triton_poi_", NULL},
    {FAMILY_REDUCTION, TRAIT_LOSS, "^triton_red_ ^triton_per_", "log_softmax"},
    {FAMILY_REDUCTION, TRAIT_SOFTMAX, "^triton_red_ ^triton_per_", "softmax"},
    {FAMILY_REDUCTION, TRAIT_COMPILED, "^triton_red_ ^triton_per_ ^triton_spl_", NULL},
    {FAMILY_OPTIMIZER, TRAIT_COMPILED, "^triton_for_", NULL},
    {FAMILY_ATTENTION, TRAIT_COMPILED, "^triton_tem_", "flex_attention flex_decoding"},
    {FAMILY_CONVOLUTION, TRAIT_COMPILED, "^triton_tem_", "convolution"},
    {FAMILY_GEMM, TRAIT_COMPILED, "^triton_tem_ ^triton_mm ^triton_bmm ^gemm_fusion", NULL},

    /* XLA's, TensorFlow's and TensorRT's generated kernels. */
    {FAMILY_LAYOUT, TRAIT_COMPILED,
     "_transpose_fusion _concatenate_fusion _slice_fusion _pad_fusion _gather_fusion "
     "_scatter_fusion ^wrapped_transpose",
     NULL},
    {FAMILY_REDUCTION, TRAIT_COMPILED, "_reduce_fusion ^wrapped_reduce", NULL},
    {FAMILY_LAYOUT, TRAIT_CAST, "^loop_convert_fusion ^wrapped_convert ^cast_gpu_dt_", NULL},
    {FAMILY_ELEMENTWISE, TRAIT_SOFTMAX, "^loop_exponential_fusion ^wrapped_exponential", NULL},
    {FAMILY_ELEMENTWISE, TRAIT_COMPILED, "^loop_ ^input_", "_fusion"},
    {FAMILY_ELEMENTWISE, TRAIT_NONE, "^wrapped_ _gpu_dt_", NULL},
    {FAMILY_ELEMENTWISE, TRAIT_COMPILED, "^generatednativepointwise", NULL},

    /* PyTorch's launchers. */
    {FAMILY_LAYOUT, TRAIT_CAST, PYTORCH_ELEMENTWISE,
     "float16_copy_kernel tofloat32_copy_kernel float8_copy_kernel"},
    {FAMILY_LAYOUT, TRAIT_CAST, "^unrolled_elementwise_kernel", "direct_copy_kernel"},
    {FAMILY_LAYOUT, TRAIT_RESHAPE, PYTORCH_ELEMENTWISE, "direct_copy_kernel copy_device_to_device"},
    {FAMILY_LAYOUT, TRAIT_NONE, "^index_elementwise_kernel ^_scatter_gather_elementwise_kernel",
     NULL},
    {FAMILY_ELEMENTWISE, TRAIT_FILL, PYTORCH_ELEMENTWISE, "fillfunctor"},
    {FAMILY_ELEMENTWISE, TRAIT_SOFTMAX, PYTORCH_ELEMENTWISE, ":exp_kernel"},
    {FAMILY_ELEMENTWISE, TRAIT_LOSS, PYTORCH_ELEMENTWISE, ":log_kernel"},
    {FAMILY_ELEMENTWISE, TRAIT_MOMENT, PYTORCH_ELEMENTWISE, "addcdiv"},
    {FAMILY_ELEMENTWISE, TRAIT_ROOT, PYTORCH_ELEMENTWISE, ":sqrt_kernel"},
    {FAMILY_ELEMENTWISE, TRAIT_NONE, PYTORCH_ELEMENTWISE, NULL},
    {FAMILY_REDUCTION, TRAIT_SUM, "::native::^reduce_kernel$", NULL},
    {FAMILY_OPTIMIZER, TRAIT_FUSED, MULTI_TENSOR,
     "fusedadam fusedsgd adamfunctor adamcapturable adagrad lambstage sgdfunctor lionfunctor "
     "novograd"},
    {FAMILY_OPTIMIZER, TRAIT_MOMENT, MULTI_TENSOR, "pointwiseop lerpfunctor :sqrt<"},
    {FAMILY_REDUCTION, TRAIT_NONE, MULTI_TENSOR, "normfunctor"},
    {FAMILY_LAYOUT, TRAIT_NONE, MULTI_TENSOR, ":copy< copyfunctor"},
    {FAMILY_ELEMENTWISE, TRAIT_NONE, MULTI_TENSOR, "~scalefunctor non_finite_check"},
    {FAMILY_OPTIMIZER, TRAIT_NONE, MULTI_TENSOR, NULL},
    {FAMILY_OPTIMIZER, TRAIT_FUSED,
     "adam_ adamw applyadam ^lamb_cuda ^koptimizer ^kpreconditionoptimizer applymomentum", NULL},

    /* cuDNN's attention is named like a convolution, and its pooling like a product. */
    {FAMILY_LAYOUT, TRAIT_NONE, "reshape_and_cache concat_and_cache append_paged_kv appendpagedkv",
     NULL},
    {FAMILY_ATTENTION, TRAIT_NONE,
     "flash_fwd flash_bwd flashattn flash_attn flashattention fmha _sdpa_ attention ^_attn_ _mha_ "
     "^kernel_mha withpagedkvcache withraggedkvcache withkvcache mergestate ^flash_mla "
     "^compute_dot_do_o ^_fwd_grouped_kernel_stage ^_fwd_kernel_stage",
     NULL},
    {FAMILY_LAYOUT, TRAIT_TRANSFORM,
     "nchwtonhwc nhwctonchw nchwtofoldednhwc ncdhwtondhwc ndhwctoncdhw tensortransformgeneric "
     "^swapdimension1and2",
     NULL},
    {FAMILY_REDUCTION, TRAIT_NONE, "pool_ pool2d pool3d pooling maxpool avgpool", NULL},
    {FAMILY_CONVOLUTION, TRAIT_NONE,
     "~fprop ~dgrad ~wgrad convol conv1d conv2d conv3d conv_depthwise ^conv_ ^conv$ implicit_gemm "
     "implicitgemm winograd scudnn hcudnn 884cudnn 688cudnn 816cudnn im2col col2im "
     "^computeoffsetskernel",
     NULL},
    {FAMILY_CONVOLUTION, TRAIT_NONE, "^fft2d_ ::dse:: ^pointwise_mult_and_sum_complex ^flip_filter",
     NULL},
    {FAMILY_GEMM, TRAIT_VECTOR, "gemv gemmk1 gemmsn_ ^mul_mat_vec", NULL},
    {FAMILY_GEMM, TRAIT_RAGGED, "gemm matmul ^marlin ^fused_moe_kernel ^bmm_",
     "moe group ^bmm_e ^bmm_bfloat16_e"},
    {FAMILY_GEMM, TRAIT_NONE,
     "gemm ^nvjet_ matmul ^marlin ^bmm_ ^mul_mat ::weight_only:: ^_lora_ splitkreduce", NULL},

    {FAMILY_REDUCTION, TRAIT_LOSS, "nll_loss cross_entropy xentropy logsoftmax log_softmax", NULL},
    {FAMILY_REDUCTION, TRAIT_LOSS, "softmax", "logsoftmax"},
    {FAMILY_REDUCTION, TRAIT_SOFTMAX, "softmax", NULL},
    {FAMILY_REDUCTION, TRAIT_NONE,
     "_norm~ ^norm~ norm_ normkernel layernorm rmsnorm batchnorm groupnorm instancenorm ^bn_ ^ln_ "
     "moments gammabeta cucomputegradinput ^biasgrad ^amax_ ^moe_sum _gpu__red reduce reduction "
     "_scan ^scan devicescan parallelscan scanagent scanbykey cumsum radixsort mergesort "
     "bitonicsort topk argmax histogram ^dot_kernel ^nrm2 ^asum ^cupy_sum ^cupy_max$ ^cupy_min$ "
     "^cupy_mean",
     NULL},
    {FAMILY_LAYOUT, TRAIT_NONE,
     "_quant~ quantize ^cvt_fp ^cast_transpose ::transformer_engine::^cast_", NULL},
    {FAMILY_LAYOUT, TRAIT_CAST, "^converttensor ^cast_kernel", NULL},
    {FAMILY_LAYOUT, TRAIT_RESHAPE,
     "transpose permut reformat padding ^pad$ _pad$ ^pad_ _pad_ _pad1d _pad2d foldednhwc catarray "
     "concat chunk_cat split_with_sizes ^cupy_copy ^shuffleintensor",
     NULL},
    {FAMILY_LAYOUT, TRAIT_NONE,
     "^copy _copy gather~ gatherop scatter~ indexselect index_select indexing_backward embedding "
     "^roll_ ^slice ^naiveslice",
     NULL},
    {FAMILY_ELEMENTWISE, TRAIT_FILL, "^fill ^memset ^cupy_fill ^settensor uninitialized_fill",
     NULL},
    {FAMILY_ELEMENTWISE, TRAIT_NONE,
     "elementwise pointwise eltwise dropout act_and_mul silu gelu ~relu leakyrelu swiglu gated_act "
     "^unary_kernel ^transform_kernel activation rotary _rope ^rope axpy ^scal_kernel ^scale "
     "^op_generic_tensor upsample resize triu_tril ^cupy_ ^eigenmetakernel biasnhwc biasnchw "
     "unary_transform_f binary_transform_f devicetransform",
     NULL},
    {0},
};

#define HALF_TYPES "f16 fp16 float16 half"
#define PLAIN_CORES "simt ffma sgemm cgemm scudnn _engine"

const struct kernel_row arithmetic_rows[] = {
    {ARITHMETIC_TF32, TRAIT_NONE, "tf32 ^fmha_cutlassf_f32 ^fmha_cutlassb_f32", NULL},
    {ARITHMETIC_TENSOR_FP64, TRAIT_NONE, "d884 z884 d1684 dmma", NULL},
    {ARITHMETIC_TENSOR_FP64, TRAIT_NONE, "_f64f64", "_tensor"},
    {ARITHMETIC_FP64, TRAIT_NONE, "_dgemm ^dgemm zgemm _f64f64 <double", NULL},
    {ARITHMETIC_HALF, TRAIT_NONE, "_hgemm _hcudnn", NULL},
    {ARITHMETIC_HALF, TRAIT_NONE, PLAIN_CORES, HALF_TYPES},
    {ARITHMETIC_FP32, TRAIT_NONE, PLAIN_CORES, NULL},
    {ARITHMETIC_NARROW, TRAIT_NONE, "s1688", HALF_TYPES},
    /* That instruction with no type in the name has 32-bit operands. */
    {ARITHMETIC_TF32, TRAIT_NONE, "s1688", NULL},
    {ARITHMETIC_UNKNOWN, TRAIT_NONE, "_sss_", "^nvjet"},
    {ARITHMETIC_NARROW, TRAIT_NONE,
     "^nvjet_ tensorop _tensor1 _tensor8 _tensor6 h884 s884 h1688 16816 16832 i8816 wmma gmma hmma "
     "imma flash_fwd flash_bwd flashattn fmha _sdpa_ ::deep_gemm:: ^marlin",
     NULL},
    {0},
};
