#include "trace/range_names.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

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
                                          "XlaModule"};
static const char *const operators[] = {
    "aten::",           "autograd::", "torch::", "c10d::", "FSDP::", "Torch-Compiled Region",
    "CompiledFunction", "## Call",    "triton_"};
static const char *const libraries[] = {
    "nccl",    "cublas", "cudnn",   "cufft",    "cusolver", "cusparse", "cutensor",
    "nvshmem", "myelin", "cub::",   "thrust::", "CCCL",     "TensorRT", "DALI",
    "[DALI]",  "MPI_",   "libcudf", "UCX",      "TSL",      "OpenMP",   "OpenACC"};
static const char *const profilers[] = {"Holding GIL", "Waiting for GIL", "GIL Trace",
                                        "Python Periodic Sampling"};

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
        for (const char *word = list; *word; word = strchr(word, ' ') + 1) {
            size_t size = strcspn(word, "* ");
            if ((size == length || (size < length && word[size] == '*')) &&
                !strncasecmp(name, word, size))
                return true;
        }
    }
    return false;
}

static bool starts_with_any(const char *name, const char *const starts[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strncasecmp(name, starts[i], strlen(starts[i])))
            return true;
    return false;
}

#define STARTS_WITH_ANY(name, starts) starts_with_any(name, starts, LENGTH(starts))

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

enum range_role range_role_of(const struct profile *profile, const struct event_class *event_class)
{
    const char *name = profile_string(profile, event_class->name);
    const char *domain = profile_string(profile, event_class->range.domain);
    if (STARTS_WITH_ANY(name, profilers) || STARTS_WITH_ANY(domain, profilers))
        return RANGE_PROFILER;
    if (STARTS_WITH_ANY(name, model_calls))
        return RANGE_MODEL;
    if (!*name || (event_class->flags & CLASS_NAME_MISSING) || STARTS_WITH_ANY(name, operators))
        return RANGE_OPERATOR;
    enum range_role role = role_by_words(name);
    if (STARTS_WITH_ANY(domain, libraries) || !strcmp(domain, "MPI") ||
        (role != RANGE_STEP && STARTS_WITH_ANY(name, libraries)))
        return RANGE_LIBRARY;
    /* PyTorch gives its counters to the user's own record_function() too. */
    bool has_counters = event_class->flags & (CLASS_HAS_SEQ | CLASS_HAS_OP_ID);
    return has_counters && role != RANGE_STEP && role != RANGE_ROUND ? RANGE_OPERATOR : role;
}

bool range_name_is_layer(const char *name)
{
    return is_module_path(name) || (has_word(name, layer_words) && !has_word(name, "norm "));
}

bool range_name_is_warm_up(const char *name)
{
    return has_word(name, "warm warmup warming ") && !has_word(name, "after post no non without ");
}

void range_name_add_family(struct buffer *out, const char *name)
{
    for (const char *at = name; *at;) {
        size_t digits = strspn(at, "0123456789");
        size_t length = digits ? digits : strcspn(at, "0123456789");
        if (digits)
            buffer_add(out, "#");
        else
            buffer_add_bytes(out, at, length);
        at += length;
    }
}

bool range_name_is_loader(const char *name)
{
    static const char *const signs[] = {
        "loader",   "loaddata",  "dataload",        "dataset",       "nextbatch",
        "getbatch", "loadbatch", "fetchbatch",      "fetchdata",     "datafetch",
        "readdata", "getdata",   "iteratorgetnext", "inputpipeline", "datawait"};
    static const char *const others[] = {"weight", "model", "checkpoint"};
    char letters[128];
    size_t length = 0;
    bool is_loader = false;
    for (; *name && length + 1 < sizeof letters; name++)
        if (isalpha((unsigned char)*name))
            letters[length++] = (char)tolower((unsigned char)*name);
    letters[length] = '\0';
    for (size_t i = 0; i < LENGTH(signs); i++)
        is_loader = is_loader || strstr(letters, signs[i]);
    for (size_t i = 0; i < LENGTH(others); i++)
        is_loader = is_loader && !strstr(letters, others[i]);
    return is_loader || !strcmp(letters, "data");
}
