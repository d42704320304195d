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
    "enable_sm90_or_later",
    "enable_sm90",
    "ParallelFor",
    "ParallelReduce",
    "ParallelScan",
    "CombinedFunctorReducer",
    "ParallelForAgent",
    "for_each_f",
    "wrapped_function",
    "policy_350_t",
    "true",
    "false",
};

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
            !is_one_of(word, scaffolding, LENGTH(scaffolding)))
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

/* The function that holds the arguments' first lambda: "solve" in "<solve(int)::[lambda". */
static struct name_part lambda_home(struct name_part arguments)
{
    const char *at = memmem(arguments.at, arguments.length, "::[lambda", strlen("::[lambda"));
    int depth = 0;
    while (at && at > arguments.at && (depth || strchr(">)", at[-1]))) {
        at--;
        depth += (strchr(">)", *at) != NULL) - (strchr("<(", *at) != NULL);
    }
    struct name_part home = {at, 0};
    for (; at && home.at > arguments.at && is_word_character(home.at[-1]); home.length++)
        home.at--;
    return is_one_of(home, scaffolding, LENGTH(scaffolding)) ? (struct name_part){0} : home;
}

void kernel_name_add_short(struct buffer *out, const char *demangled)
{
    struct kernel_name name = kernel_name_split(demangled);
    struct name_part operation = {0};
    /* RAJA's and AMReX's launchers list their own policies before the user's lambda. */
    if (name.is_launcher && !memmem(name.scope.at, name.scope.length, "at::", strlen("at::")))
        operation = lambda_home(name.arguments);
    if (name.is_launcher && !operation.length)
        operation = operation_in(name.arguments.at);
    if (operation.length) {
        buffer_add_bytes(out, operation.at, operation.length);
        buffer_add(out, " ");
    }
    buffer_add_bytes(out, name.function.at, name.function.length);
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
