#include "trace/meaning.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "trace/names.h"
#include "trace/profile.h"

#define PARTS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool equals(const char *name, const char *part)
{
    return !strcmp(name, part);
}

static bool starts_in_any_case(const char *name, const char *part)
{
    return !strncasecmp(name, part, strlen(part));
}

static bool has(const char *name, const char *part)
{
    return strstr(name, part) != NULL;
}

static bool has_in_any_case(const char *name, const char *part)
{
    return strcasestr(name, part) != NULL;
}

typedef bool name_test(const char *name, const char *part);

static bool fits_any(const char *name, name_test *test, const char *const *parts)
{
    while (*parts && !test(name, *parts))
        parts++;
    return *parts != NULL;
}

struct spelling {
    int value;
    const char *parts[11];
};

/* The value of the first row that a name fits; or else of the last row, which has no parts. */
static int look_up(const char *name, name_test *test, const struct spelling *row)
{
    while (row->parts[0] && !fits_any(name, test, row->parts))
        row++;
    return row->value;
}

#define ANY_KIND EVENT_KINDS

/* A class has a row's flag if it is of that kind, and its full name passes with any part. */
static const struct sign {
    enum meaning_flag flag;
    enum event_kind kind;
    name_test *test;
    const char *parts[10];
} signs[] = {
    /* clang-format off */
    {MEANS_TENSORRT, EVENT_KERNEL, has,
     {"nvinfer1::", "kernel_trt", "__myl_", "generatedNativePointwise"}},
    {MEANS_TENSORRT, EVENT_RANGE, has, {"ExecutionContext::"}},
    {MEANS_PYTORCH, EVENT_KERNEL, has, {"at::native::", "triton_poi_"}},
    {MEANS_PYTORCH, EVENT_RANGE, has, {"aten::", "ProfilerStep#", "DataLoader"}},
    {MEANS_JAX, EVENT_KERNEL, text_starts_with, {"wrapped_"}},
    {MEANS_JAX, EVENT_RANGE, has, {"hlo_module=jit_"}},
    {MEANS_TENSORFLOW, EVENT_KERNEL, has, {"tensorflow::", "_GPU_DT_"}},
    {MEANS_CUPY, EVENT_KERNEL, has, {"cupy_"}},
    {MEANS_TRAINING, ANY_KIND, has_in_any_case, {"backward", "bwd", "_dgrad", "_wgrad", "optimi"}},
    {MEANS_BACKWARD, EVENT_RANGE, has_in_any_case, {"backward", "bwd"}},
    {MEANS_OPTIMIZER, EVENT_RANGE, has_in_any_case, {"optimizer", "optimiser"}},
    {MEANS_AUTOGRAD, EVENT_RANGE, text_starts_with, {"autograd::engine::evaluate_function"}},
    {MEANS_ATEN, EVENT_RANGE, text_starts_with, {"aten::"}},
    {MEANS_COMPILED, EVENT_RANGE, has, {"CompiledF", "Torch-Compiled"}},
    {MEANS_MPI, EVENT_RANGE, text_starts_with, {"MPI_"}},
    {MEANS_GROUP_START, EVENT_RANGE, equals, {"ncclGroupStart"}},
    {MEANS_GROUP_END, EVENT_RANGE, equals, {"ncclGroupEnd"}},
    {MEANS_FEW_BITS, EVENT_KERNEL, has_in_any_case,
     {"e4m3", "e5m2", "e2m1", "fp8", "fp4", "int8", "i8i8", "_qq", "_oo"}},
    {MEANS_PYTORCH_FLASH, EVENT_KERNEL, has, {"pytorch_flash::"}},
    {MEANS_GRAPH_LAUNCH, EVENT_CALL, has, {"GraphLaunch"}},
    {MEANS_PREFETCH, EVENT_CALL, has, {"MemPrefetch"}},
    {MEANS_EVENT_RECORD, EVENT_CALL, text_starts_with, {"cudaEventRecord", "cuEventRecord", "hipEventRecord"}},
    {MEANS_EVENT_SYNC, EVENT_CALL, has, {"EventSynchronize"}},
    {MEANS_FREE, EVENT_CALL, text_starts_with, {"cudaFree", "cuMemFree", "hipFree"}},
    {MEANS_POLL, EVENT_CALL, has, {"EventQuery", "StreamQuery"}},
    {MEANS_STREAM_SYNC, EVENT_CALL, has, {"StreamSynchronize"}},
    {MEANS_FILE_IO, EVENT_OS, has,
     {"read", "write", "open", "stat", "sync", "flush", "close", "fgets", "fput"}},
    /* clang-format on */
};

/* In these lists each word ends with a space. One that ends with * stands for all that start so. */
static const char step_words[] = "step iter iteration timestep trainstep prefill decode ";
static const char weak_step_words[] = "batch minibatch sample frame ";
static const char substep_words[] = "micro* request ";
static const char stage_words[] =
    "forward fwd backward bwd loss optim* adam* sgd sched* lr scaler zero load* dataload* fetch* "
    "prefetch* next get collate log logging checkpoint ckpt save ";
static const char harness_words[] = "bench* loop ";
static const char round_words[] = "epoch trial fold variant rep repeat repetition ";
static const char layer_words[] = "layer* block* ";
static const char operation_words[] =
    "attention attn flash* linear matmul gemm softmax allreduce allgather memcpy memset conv "
    "batchnorm norm dropout embedding bucket mlp ffn relu gelu mm add mul op copy sync reduce "
    "kernel cuda fsdp ";

/* These are the starts of whole names, or of domains. */
static const char *const model_calls[] = {"ExecutionContext::enqueue", "ExecutionContext::execute",
                                          "XlaModule", NULL};
static const char *const operators[] = {
    "aten::",           "autograd::", "torch::", "c10d::", "FSDP::", "Torch-Compiled Region",
    "CompiledFunction", "## Call",    "triton_", NULL};
static const char *const libraries[] = {
    "nccl",    "cublas", "cudnn",    "cufft",  "cusolver", "cusparse", "cutensor", "nvshmem",
    "myelin",  "cub::",  "thrust::", "CCCL",   "TensorRT", "DALI",     "[DALI]",   "MPI_",
    "libcudf", "UCX",    "TSL",      "OpenMP", "OpenACC",  NULL};
static const char *const profilers[] = {"Holding GIL",      "Waiting for GIL",
                                        "GIL Trace",        "Python Periodic Sampling",
                                        "Python Backtrace", NULL};

/* The next word of a name, which ends at what is no letter, or where "camelCase" turns. */
static size_t next_word(const char **name)
{
    while (**name && !isalpha((unsigned char)**name))
        ++*name;
    const unsigned char *at = (const unsigned char *)*name;
    size_t length = 0;
    while (isalpha(at[length]) &&
           !(length && isupper(at[length]) && (islower(at[length - 1]) || islower(at[length + 1]))))
        length++;
    return length;
}

static bool has_word(const char *name, const char *list)
{
    for (size_t length = 0; (length = next_word(&name)); name += length) {
        int initial = tolower((unsigned char)*name);
        for (const char *word = list; (word = strchr(word, initial)); word++) {
            if (word > list && word[-1] != ' ')
                continue;
            size_t size = strcspn(word, "* ");
            if ((size == length || (size < length && word[size] == '*')) &&
                !strncasecmp(name, word, size))
                return true;
        }
    }
    return false;
}

/* As PyTorch names the members of a list of modules: "transformer.h.3". */
static bool is_module_path(const char *name)
{
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        size_t digits = strspn(dot + 1, "0123456789");
        if (digits && dot > name && isalpha((unsigned char)dot[-1]) && strchr(".", dot[1 + digits]))
            return true;
    }
    return false;
}

static enum range_role role_by_words(const char *name)
{
    bool is_of_layer = has_word(name, layer_words) || has_word(name, operation_words);
    if (name_is_engine_step(name))
        return RANGE_STEP;
    if (has_word(name, harness_words) && !has_word(name, step_words))
        return RANGE_PLAIN;
    if (has_word(name, stage_words))
        return is_of_layer ? RANGE_LAYER : RANGE_STAGE;
    if (has_word(name, substep_words))
        return RANGE_SUBSTEP;
    if (has_word(name, step_words))
        return RANGE_STEP;
    if (is_of_layer)
        return RANGE_LAYER;
    if (has_word(name, weak_step_words))
        return RANGE_STEP;
    if (has_word(name, round_words))
        return RANGE_ROUND;
    return is_module_path(name) ? RANGE_LAYER : RANGE_PLAIN;
}

/* Older traces record the user's own ranges, and "Optimizer.step#SGD.step", as operators. */
static bool is_annotation(const char *name, enum range_role role)
{
    if (has(name, "::") || has(name, "Backward"))
        return false;
    return has(name, "#") || (role >= RANGE_STEP && role <= RANGE_ROUND);
}

static enum range_role range_role_of(const char *name, const char *domain, uint32_t class_flags)
{
    if (fits_any(name, starts_in_any_case, profilers) ||
        fits_any(domain, starts_in_any_case, profilers))
        return RANGE_PROFILER;
    if (fits_any(name, starts_in_any_case, model_calls))
        return RANGE_MODEL;
    if (!*name || (class_flags & CLASS_NAME_MISSING) ||
        fits_any(name, starts_in_any_case, operators))
        return RANGE_OPERATOR;
    enum range_role role = role_by_words(name);
    if (class_flags & CLASS_OPERATOR)
        return is_annotation(name, role) ? role : RANGE_OPERATOR;
    if (fits_any(domain, starts_in_any_case, libraries) || equals(domain, "MPI") ||
        (role != RANGE_STEP && fits_any(name, starts_in_any_case, libraries)))
        return RANGE_LIBRARY;
    /* PyTorch gives its counters to the user's own record_function() too. */
    bool has_counters = class_flags & (CLASS_HAS_SEQ | CLASS_HAS_OP_ID);
    return has_counters && role != RANGE_STEP && role != RANGE_ROUND ? RANGE_OPERATOR : role;
}

bool name_is_warm_up(const char *name)
{
    return has_word(name, "warm warmup warming ") && !has_word(name, "after post no non without ");
}

/* A name in lower case and without all but its letters, so that "next_batch" is "nextbatch". */
struct letters {
    char text[128];
};

static struct letters letters_of(const char *name)
{
    struct letters letters = {0};
    for (size_t length = 0; *name && length + 1 < sizeof letters.text; name++)
        if (isalpha((unsigned char)*name))
            letters.text[length++] = (char)tolower((unsigned char)*name);
    return letters;
}

static bool names_loader(const char *letters)
{
    return equals(letters, "data") ||
           (fits_any(letters, has,
                     PARTS("loader", "loaddata", "dataload", "dataset", "nextbatch", "getbatch",
                           "loadbatch", "fetchbatch", "fetchdata", "datafetch", "readdata",
                           "getdata", "iteratorgetnext", "inputpipeline", "datawait")) &&
            !fits_any(letters, has, PARTS("weight", "model", "checkpoint")));
}

const char *collective_type_name(enum collective_type operation)
{
#define COLLECTIVE_NAME(name, text) text,
    static const char *const names[] = {COLLECTIVES(COLLECTIVE_NAME)};
    return names[operation];
}

static enum collective_type nccl_operation_in(const char *name)
{
    for (enum collective_type each = COLLECTIVE_NONE + 1; each < NCCL_COLLECTIVES; each++)
        if (has_in_any_case(name, collective_type_name(each)))
            return each;
    return COLLECTIVE_NONE;
}

enum collective_type collective_named(const char *name)
{
    struct letters letters = letters_of(name);
    return has(letters.text, "barrier") ? COLLECTIVE_BARRIER : nccl_operation_in(letters.text);
}

/* Libraries other than NCCL use underscores, or have words of their own. */
static const struct spelling other_collectives[] = {
    {COLLECTIVE_ALL_REDUCE, {"all_reduce", "cross_device_reduce", "rdxn"}},
    {COLLECTIVE_ALL_GATHER, {"all_gather", "fcollect"}},
    {COLLECTIVE_REDUCE_SCATTER, {"reduce_scatter"}},
    {COLLECTIVE_BARRIER, {"notify", "barrier", "sync_on_stream"}},
    {COLLECTIVE_DISPATCH, {"dispatch"}},
    {COLLECTIVE_COMBINE, {"combine"}},
    {COLLECTIVE_NONE, {NULL}},
};

static const struct spelling generations[] = {
    {10, {"sm100_"}},
    {9, {"nvjet_", "sm90_"}},
    {8, {"sm8", "ampere_", "cutlass_80_"}},
    {7, {"sm7", "turing_", "volta_"}},
    {5, {"maxwell_"}},
    {0, {NULL}},
};

static void add_kernel_meaning(struct meaning *meaning, const char *name, const char *full_name)
{
    meaning->operation = (uint8_t)look_up(name, has_in_any_case, other_collectives);
    if (meaning->operation == COLLECTIVE_NONE)
        meaning->operation = (uint8_t)nccl_operation_in(name);
    meaning->generation = (uint16_t)look_up(name, text_starts_with, generations);
    if (text_starts_with(name, "nccl"))
        meaning->flags |= MEANS_NCCL;
    if (fits_any(name, text_starts_with, PARTS("flash_fwd_", "flash_bwd_dq")))
        meaning->flags |= MEANS_FLASH_ATTENTION_2;
    if (text_starts_with(full_name, "loop_") && has(full_name, "_fusion"))
        meaning->flags |= MEANS_JAX;
}

static void add_range_meaning(struct meaning *meaning, const char *name)
{
    struct letters letters = letters_of(name);
    if (is_module_path(name) || (has_word(name, layer_words) && !has_word(name, "norm ")))
        meaning->flags |= MEANS_LAYER;
    if (has_word(name, "forward fwd "))
        meaning->flags |= MEANS_FORWARD;
    if (name_is_warm_up(name))
        meaning->flags |= MEANS_WARM_UP;
    if (names_loader(letters.text))
        meaning->flags |= MEANS_LOADER;
    if (text_starts_with(name, "nccl:")) {
        meaning->operation = (uint8_t)collective_named(name);
        meaning->flags |= meaning->operation ? MEANS_PYTORCH_COLLECTIVE : 0U;
    } else if (text_starts_with(name, "nccl") && isupper((unsigned char)name[strlen("nccl")])) {
        meaning->operation = (uint8_t)nccl_operation_in(name);
        meaning->flags |= meaning->operation ? MEANS_NCCL : 0U;
    }
}

struct meaning meaning_of(const struct profile *profile, const struct event_class *event_class)
{
    const char *name = profile_string(profile, event_class->name);
    const char *full_name = profile_string(profile, event_class->full_name);
    struct meaning meaning = {0};
    for (const struct sign *sign = signs; sign < signs + LENGTH(signs); sign++)
        if ((sign->kind == ANY_KIND || sign->kind == event_class->kind) &&
            fits_any(full_name, sign->test, sign->parts))
            meaning.flags |= sign->flag;
    if (event_class->kind == EVENT_KERNEL) {
        add_kernel_meaning(&meaning, name, full_name);
    } else if (event_class->kind == EVENT_RANGE) {
        const char *domain = profile_string(profile, event_class->range.domain);
        meaning.range_role = (uint8_t)range_role_of(name, domain, event_class->flags);
        add_range_meaning(&meaning, name);
        /* Older traces have a node of the backward pass without the engine's range around it. */
        if ((event_class->flags & CLASS_OPERATOR) && has(name, "Backward"))
            meaning.flags |= MEANS_AUTOGRAD;
    } else if (text_starts_with(name, "pthread")) {
        meaning.flags &= ~(uint32_t)MEANS_FILE_IO; /* "pthread" itself contains "read" */
    }
    return meaning;
}

enum activity name_call_activity(const char *name)
{
    if (strstr(name, "Synchronize"))
        return ACTIVITY_SYNC;
    if (strstr(name, "Memcpy") || strstr(name, "Memset"))
        return ACTIVITY_COPY;
    return strstr(name, "Launch") ? ACTIVITY_LAUNCH : ACTIVITY_CALL;
}

enum purpose name_call_purpose(const char *name)
{
    static const struct spelling purposes[] = {
        {PURPOSE_SYNC, {"Synchronize"}},
        {PURPOSE_STREAM_WAIT, {"StreamWaitEvent"}},
        {PURPOSE_BEGIN_CAPTURE, {"BeginCapture"}},
        {PURPOSE_END_CAPTURE, {"EndCapture"}},
        {PURPOSE_LAUNCH, {"GraphLaunch", "LaunchKernel", "LaunchCooperativeKernel"}},
        {PURPOSE_OTHER, {"Graph"}},
        {PURPOSE_COPY, {"Memcpy", "Memset"}},
        {PURPOSE_ALLOCATION,
         {"Malloc", "Alloc", "Free", "HostRegister", "HostUnregister", "MemCreate", "MemRelease",
          "MemMap", "MemUnmap", "MemSetAccess"}},
        {PURPOSE_LOADING, {"ModuleLoad", "LibraryLoad", "cuLink"}},
        {PURPOSE_OTHER, {NULL}},
    };
    return (enum purpose)look_up(name, has, purposes);
}

enum purpose name_overhead_purpose(const char *name)
{
    /* CUPTI also reports what the driver would do without any profiler. */
    if (fits_any(name, has, PARTS("Function Loading", "Module Loading", "Compiler")))
        return PURPOSE_LOADING;
    return has(name, "Command Buffer") ? PURPOSE_OTHER : PURPOSE_PROFILER;
}
