#include "trace/kernel_names.h"

#include <ctype.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

static bool is_one_of(struct name_part part, const char *const words[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(words[i]) == part.length && !strncasecmp(part.at, words[i], part.length))
            return true;
    return false;
}

static bool holds(struct name_part part, const char *text)
{
    return memmem(part.at, part.length, text, strlen(text)) != NULL;
}

/* Past the bracket that closes the one at `at`; NULL where none does. */
static const char *skip_brackets(const char *at)
{
    for (int depth = 0; *at; at++) {
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

/* The last name outside all brackets and before the arguments: the function's own. */
static struct name_part base_name(const char *name)
{
    struct name_part base = {0};
    for (const char *at = name; at && *at;) {
        if (is_word_character(*at) || *at == '.' || *at == '-') {
            base.at = at;
            while (is_word_character(*at) || *at == '.' || *at == '-')
                at++;
            base.length = (size_t)(at - base.at);
        } else if (strchr("<([{", *at)) {
            bool arguments = *at == '(' && at > name && at[-1] != ' ' && at[-1] != ':';
            at = skip_brackets(at);
            if (arguments && (!at || *at != ':'))
                break;
        } else {
            at++;
        }
    }
    return base;
}

static const char *const generic_launchers[] = {
    "kernel",
    "Kernel2",
    "device_kernel",
    "elementwise_kernel",
    "vectorized_elementwise_kernel",
    "unrolled_elementwise_kernel",
    "elementwise_kernel_with_index",
    "index_elementwise_kernel",
    "reduce_kernel",
    "multi_tensor_apply_kernel",
    "cuda_parallel_launch_local_memory",
    "cuda_parallel_launch_constant_memory",
    "cuda_parallel_launch_global_memory",
    "_kernel_agent",
    "static_kernel",
};

/* Types and adaptors that stand between a launcher and the operation that it runs. */
static const char *const scaffolding[] = {
    "void",
    "int",
    "long",
    "short",
    "char",
    "bool",
    "float",
    "double",
    "unsigned",
    "signed",
    "const",
    "unnamed",
    "anonymous",
    "namespace",
    "lambda",
    "instance",
    "operator",
    "Half",
    "BFloat16",
    "__half",
    "__nv_bfloat16",
    "Array",
    "gpu_kernel_impl",
    "gpu_kernel_impl_nocast",
    "BinaryFunctor",
    "AUnaryFunctor",
    "BUnaryFunctor",
    "ReduceOp",
    "func_wrapper_t",
    "TensorListMetadata",
    "TensorListScalarListMetadata",
    "FusedOptimizerTensorListMetadata",
    "Kernel_traits",
    "gpu_index_kernel",
    "ParallelFor",
    "ParallelReduce",
    "ParallelScan",
    "ParallelScanWithTotal",
    "CombinedFunctorReducer",
    "CombinedReductionFunctorWrapper",
    "CudaFunctorAdapter",
    "ThenWrapper",
    "true",
    "false",
};

/* A wrapper such as "enable_sm90_or_later" only keeps a CUTLASS kernel from other GPUs. */
static bool is_scaffolding(struct name_part word)
{
    return is_one_of(word, scaffolding, LENGTH(scaffolding)) ||
           (word.length && text_starts_with(word.at, "enable_sm"));
}

static struct name_part operation_in(const char *arguments)
{
    const char *end = *arguments == '<' ? skip_brackets(arguments) : NULL;
    for (const char *at = arguments; end && at < end;) {
        struct name_part word = {at, 0};
        while (is_word_character(at[word.length]))
            word.length++;
        const char *after = at + word.length;
        bool is_cast = at > arguments && at[-1] == '(';
        if (word.length > 2 && !isdigit((unsigned char)*at) && *after != ':' && !is_cast &&
            !is_scaffolding(word))
            return word;
        at += MAX(word.length, 1);
    }
    return (struct name_part){0};
}

/* The namespaces before a function, back to its return type. */
static struct name_part scope_before(const char *name, const char *function)
{
    const char *at = function;
    for (int depth = 0; at > name && (depth || at[-1] != ' '); at--)
        depth += (strchr(">)]}", at[-1]) != NULL) - (strchr("<([{", at[-1]) != NULL);
    return (struct name_part){at, (size_t)(function - at)};
}

struct kernel_name kernel_name_split(const char *demangled)
{
    /* Names that are no C++ signature, such as Triton's and TensorRT's, stay whole. */
    bool is_signature = strpbrk(demangled, "<(") || strstr(demangled, "::");
    struct name_part base = is_signature ? base_name(demangled) : (struct name_part){0};
    if (!base.length)
        return (struct kernel_name){
            {demangled, 0}, {demangled, strlen(demangled)}, {demangled, 0}, false};
    const char *after = base.at + base.length;
    const char *end = *after == '<' ? skip_brackets(after) : after;
    return (struct kernel_name){.scope = scope_before(demangled, base.at),
                                .function = base,
                                .arguments = {after, end ? (size_t)(end - after) : strlen(after)},
                                .is_launcher =
                                    is_one_of(base, generic_launchers, LENGTH(generic_launchers)) ||
                                    strstr(base.at, "lambda")};
}

/* The identifier that ends just before `end`, and begins no earlier than `start`. */
static struct name_part word_before(const char *start, const char *end)
{
    struct name_part word = {end, 0};
    for (; word.at > start && is_word_character(word.at[-1]); word.length++)
        word.at--;
    return word;
}

/* The function that holds the arguments' first lambda: "solve" in "<solve(int)::[lambda". */
static struct name_part lambda_home(struct name_part arguments)
{
    /* Demanglers differ in the bracket. */
    const char *at = memmem(arguments.at, arguments.length, "::[lambda", strlen("::[lambda"));
    if (!at)
        at = memmem(arguments.at, arguments.length, "::{lambda", strlen("::{lambda"));
    if (!at)
        return (struct name_part){0};
    size_t qualifier = strlen(" const");
    if ((size_t)(at - arguments.at) > qualifier && text_starts_with(at - qualifier, " const"))
        at -= qualifier;
    for (int depth = 0; at > arguments.at && (depth || strchr(">)", at[-1]));) {
        at--;
        depth += (strchr(">)", *at) != NULL) - (strchr("<(", *at) != NULL);
    }
    struct name_part home = word_before(arguments.at, at);
    return is_scaffolding(home) ? (struct name_part){0} : home;
}

/* The kernels of CUB and Thrust that run a functor. Others, such as a radix sort's, have none. */
static const char *const algorithms[] = {
    "_kernel_agent",
    "static_kernel",
    "dynamic_kernel",
    "transform_kernel",
    "DeviceReduceKernel",
    "DeviceReduceSingleTileKernel",
    "DeviceReduceByKeyKernel",
    "DeviceSegmentedReduceKernel",
    "DeviceScanKernel",
    "DeviceScanByKeyKernel",
    "DeviceSelectSweepKernel",
    "DeviceMergeSortBlockSortKernel",
    "DeviceMergeSortPartitionKernel",
    "DeviceMergeSortMergeKernel",
};

/* Types of CUB and Thrust that have the functor among their own arguments. */
static const char *const functor_wrappers[] = {
    "ParallelForAgent",
    "for_each_f",
    "wrapped_function",
    "op_wrapper_t",
    "op_wrapper_vectorized_t",
    "unary_transform_f",
    "binary_transform_f",
    "zip_function",
    "callable_permitting_copied_arguments",
};

/* Parts of the names of the types that tune an algorithm, or carry its data. */
static const char *const data_types[] = {
    "Policy",   "policy",   "Iterator",          "iterator",    "_ptr",
    "pointer",  "tuple",    "TileState",         "NullType",    "_tag",
    "Equality", "equal_to", "integral_constant", "always_true", "__int64",
};

static bool is_data(struct name_part type)
{
    for (size_t i = 0; i < LENGTH(data_types); i++)
        if (holds(type, data_types[i]))
            return true;
    return is_scaffolding(type);
}

/*
 * Moves past one template argument, and gives the name of its type without the namespaces. A
 * pointer and a value have none.
 */
static struct name_part next_argument(const char **at)
{
    struct name_part type = {0};
    bool is_type = true;
    while (*at && **at && !strchr(",>", **at)) {
        const char *start = *at;
        if (strchr("<([{", *start)) {
            *at = skip_brackets(start);
        } else if (is_word_character(*start)) {
            while (is_word_character(**at))
                ++*at;
            type = (struct name_part){start, (size_t)(*at - start)};
        } else {
            ++*at;
        }
        is_type = is_type && *start != '*' && !isdigit((unsigned char)*start);
    }
    return is_type ? type : (struct name_part){0};
}

/* The first of the arguments that begin at `list` which is neither data nor a policy. */
static struct name_part first_functor(const char *list)
{
    for (const char *at = list; at && *at == (at == list ? '<' : ',');) {
        at++;
        struct name_part type = next_argument(&at);
        if (type.length && !is_data(type))
            return type;
    }
    return (struct name_part){0};
}

static void add_lead(struct buffer *out, struct name_part word)
{
    if (word.at && word.length) {
        buffer_add_bytes(out, word.at, word.length);
        buffer_add(out, " ");
    }
}

/* Thrust's one kernel does not say which algorithm it runs, so an agent such as ScanAgent stays. */
static void add_functor(struct buffer *out, struct name_part arguments)
{
    enum { DEEPEST = 8 };
    struct name_part functor = first_functor(arguments.at);
    struct name_part agent = {0};
    for (int depth = 0; functor.length && depth < DEEPEST; depth++) {
        bool wraps = is_one_of(functor, functor_wrappers, LENGTH(functor_wrappers));
        if (!wraps && (depth || !holds(functor, "Agent")))
            break;
        struct name_part inner = first_functor(functor.at + functor.length);
        if (!inner.length)
            break;
        agent = wraps ? agent : functor;
        functor = inner;
    }
    /* Thrust's own are all called "functor", as in "__fill::functor". */
    if (functor.at && is_one_of(functor, (const char *[]){"functor"}, 1) &&
        functor.at - arguments.at > 2 && functor.at[-1] == ':')
        functor = word_before(arguments.at, functor.at - strlen("::"));
    add_lead(out, functor);
    add_lead(out, agent);
}

/* Reads an identifier of a mangled name, which follows its length, and moves past it. */
static struct name_part next_mangled(const char **at)
{
    char *start = NULL;
    size_t length = strtoul(*at, &start, 10);
    length = strnlen(start, length);
    *at = start + length;
    return (struct name_part){start, length};
}

void kernel_name_add_unmangled(struct buffer *out, const char *name)
{
    if (!text_starts_with(name, "_Z"))
        return;
    bool is_nested = name[2] == 'N';
    for (name += 2 + is_nested; isdigit((unsigned char)*name) && (is_nested || !out->count);) {
        struct name_part word = next_mangled(&name);
        buffer_separate(out, "::");
        buffer_add_bytes(out, word.at, word.length);
    }
    if (out->count)
        buffer_format(out, "<%s>", name);
}

/* A namespace is followed by the length of the next identifier, and a type is not. */
static struct name_part operation_in_mangled(const char *at)
{
    while (*at) {
        if (isdigit((unsigned char)*at)) {
            struct name_part word = next_mangled(&at);
            if (!isdigit((unsigned char)*at) && !is_scaffolding(word))
                return word;
        } else if (*at == 'S' || *at == 'T') {
            /* A reference such as "S1K_" has digits that are no length. */
            at += 1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        } else if (*at == 'L' && islower((unsigned char)at[1])) {
            at += strcspn(at, "E");
        } else {
            at++;
        }
    }
    return (struct name_part){0};
}

/* False for a name that is not a launcher's, or not mangled. */
static bool add_short_of_mangled(struct buffer *out, const char *mangled)
{
    struct buffer plain = {0};
    kernel_name_add_unmangled(&plain, mangled);
    struct kernel_name name = kernel_name_split(buffer_text(&plain));
    struct name_part operation = {0};
    if (name.is_launcher && text_starts_with(name.arguments.at, "<I"))
        operation = operation_in_mangled(name.arguments.at);
    if (operation.length) {
        add_lead(out, operation);
        buffer_add_bytes(out, name.function.at, name.function.length);
    }
    buffer_free(&plain);
    return operation.length > 0;
}

void kernel_name_add_short(struct buffer *out, const char *demangled)
{
    if (add_short_of_mangled(out, demangled))
        return;
    struct kernel_name name = kernel_name_split(demangled);
    struct name_part home = {0};
    /* RAJA's and AMReX's launchers list their own policies before the user's lambda. */
    if (name.is_launcher && !holds(name.scope, "at::"))
        home = lambda_home(name.arguments);
    if (home.length)
        add_lead(out, home);
    else if (holds(name.scope, "cub::") && is_one_of(name.function, algorithms, LENGTH(algorithms)))
        add_functor(out, name.arguments);
    else if (name.is_launcher)
        add_lead(out, operation_in(name.arguments.at));
    buffer_add_bytes(out, name.function.at, name.function.length);
}

bool kernel_name_answers_to(const char *demangled, const char *words)
{
    const char *space = strchr(words, ' ');
    if (!space || space == words)
        return false;
    struct kernel_name name = kernel_name_split(demangled);
    if (!is_one_of(name.function, (const char *[]){space + 1}, 1))
        return false;
    size_t length = (size_t)(space - words);
    const char *end = name.arguments.at + name.arguments.length;
    for (const char *at = name.arguments.at; (at = memmem(at, (size_t)(end - at), words, length));
         at++)
        if (!is_word_character(at[-1]) && !is_word_character(at[length]))
            return true;
    return false;
}

void kernel_name_add_identity(struct buffer *out, const char *demangled)
{
    /* Inductor's names begin with the first, and XLA's have the others. */
    bool is_generated = text_starts_with(demangled, "triton_") ||
                        text_starts_with(demangled, "wrapped_") || strstr(demangled, "fusion");
    size_t length = strlen(demangled);
    for (size_t stem = length; is_generated; length = --stem) {
        while (stem && isdigit((unsigned char)demangled[stem - 1]))
            stem--;
        if (!stem || stem == length || !strchr("_.", demangled[stem - 1]))
            break;
    }
    buffer_add_bytes(out, demangled, length);
}
