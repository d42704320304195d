#include "trace/symbols.h"

#include <ctype.h>

#include "base/text.h"
#include "trace/call_stacks.h"
#include "trace/kernel_names.h"

enum { LONGEST_SYMBOL = 200 };

bool symbol_is_address(const char *symbol)
{
    return !*symbol || (text_starts_with(symbol, "0x") &&
                        !symbol[2 + strspn(symbol + 2, "0123456789abcdefABCDEF")]);
}

/* The length of "operator<<" or "operator()" at `at`, whose signs are no brackets; or else 0. */
static size_t operator_length(const char *at, const char *start)
{
    static const char word[] = "operator";
    if (!text_starts_with(at, word) ||
        (at > start && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    const char *sign = at + strlen(word);
    if (text_starts_with(sign, "()"))
        return strlen(word) + 2;
    if (*sign == ' ')
        return strlen(word) + strcspn(sign, "(<");
    return strlen(word) + strspn(sign, "<>=!+-*/%&|^~[],");
}

static void add_without_brackets(struct buffer *out, const char *symbol)
{
    size_t start = out->count;
    int depth = 0;
    bool has_arguments = false;
    for (const char *at = symbol; *at && (depth || *at != '@');) {
        size_t length = MAX(operator_length(at, symbol), 1);
        bool is_sign = length == 1;
        if (is_sign && strchr("<([", *at)) {
            has_arguments = has_arguments || (!depth && *at == '(' && out->count > start &&
                                              isalnum((unsigned char)at[-1]));
            depth++;
        } else if (is_sign && strchr(">)]", *at)) {
            depth -= depth > 0;
        } else if (!depth && is_sign && *at == ' ') {
            /* A return type comes before the name, and a qualifier after its arguments. */
            if (at > symbol && at[-1] == ')')
                length += strspn(at + 1, "abcdefghijklmnopqrstuvwxyz& ");
            else if (!has_arguments && at[1] != '<' && at[1] != '[')
                buffer_cut(out, start);
        } else if (!depth && (*at != ':' || (out->count > start &&
                                             !(out->count > start + 1 &&
                                               !strncmp(out->at + out->count - 2, "::", 2))))) {
            buffer_add_bytes(out, at, length);
        }
        at += length;
    }
}

void symbol_add_short(struct buffer *out, const char *symbol)
{
    struct buffer unmangled = {0};
    size_t start = out->count;
    kernel_name_add_unmangled(&unmangled, symbol);
    if (unmangled.count || strpbrk(symbol, "(<@"))
        add_without_brackets(out, unmangled.count ? unmangled.at : symbol);
    if (out->count == start)
        buffer_add(out, symbol);
    if (out->count > start + LONGEST_SYMBOL)
        buffer_cut(out, start + text_fitting(out->at + start, LONGEST_SYMBOL, false));
    buffer_free(&unmangled);
}

static const char *package_path(const char *path)
{
    static const char folder[] = "-packages/"; /* site-packages, or Debian's dist-packages */
    const char *found = NULL;
    for (const char *at = path; (at = strstr(at, folder)); at++)
        if (at - path >= 4 && (!strncmp(at - 4, "site", 4) || !strncmp(at - 4, "dist", 4)))
            found = at + strlen(folder);
    return found;
}

/* The "/lib/python3.11/" before a module of the standard library; or NULL. */
static const char *library_folder(const char *path)
{
    const char *folder = strstr(path, "/lib/python3");
    return folder && strchr(folder + strlen("/lib/"), '/') ? folder : NULL;
}

const char *symbol_module_name(const char *path)
{
    const char *package = package_path(path);
    const char *name = path;
    if (!package && library_folder(path))
        package = strchr(library_folder(path) + strlen("/lib/"), '/') + 1;
    if (package && !strstr(package, ".so"))
        return package;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return name;
}

const char *symbol_shared_path(const char *path)
{
    const char *name = symbol_module_name(path);
    if (name == package_path(path))
        return name - strlen("site-packages/");
    return !package_path(path) && library_folder(path) && !strstr(path, ".so")
               ? library_folder(path)
               : name;
}

static bool starts_with_any(const char *name, const char *const *starts)
{
    while (*starts && !text_starts_with(name, *starts))
        starts++;
    return *starts != NULL;
}

uint32_t symbol_native_flags(const char *symbol, const char *module)
{
    /* An OpenMP runtime does no work of its own, so time in it is spent waiting at a barrier. */
    static const char *const spinning_modules[] = {"libgomp", "libiomp", "libomp", NULL};
    static const char *const spinning[] = {"blas_thread_server", "pthread_spin_lock",
                                           "sched_yield",        "__sched_yield",
                                           "gomp_barrier",       "gomp_team_barrier",
                                           "__kmp_wait",         "__kmp_hardware_timestamp",
                                           "kmp_flag",           NULL};
    static const char *const system_modules[] = {
        "libc.",     "libc-",     "libpthread", "libdl",  "ld-", "libstdc++", "libcuda", "libcupti",
        "libnvidia", "libToolsI", "libpython",  "python", "[",   "libffi",    "nvcuda",  NULL};
    static const char *const system_symbols[] = {"cuda", "cudart::", "__cuda", "_start", NULL};
    static const char *const frameworks[] = {
        "libtorch",      "libc10", "libcublas", "libcudnn",   "libnccl",
        "libtensorflow", "libxla", "xla_",      "libnvinfer", NULL};
    struct buffer name = {0};
    symbol_add_short(&name, symbol);
    uint32_t flags = starts_with_any(module, frameworks) ? FUNCTION_OF_FRAMEWORK : 0U;
    if (starts_with_any(module, spinning_modules) || starts_with_any(symbol, spinning))
        flags |= FUNCTION_SPINS;
    if (starts_with_any(module, system_modules) ||
        starts_with_any(buffer_text(&name), system_symbols))
        flags |= FUNCTION_OF_SYSTEM;
    buffer_free(&name);
    return flags;
}

uint32_t symbol_python_flags(const char *file)
{
    bool is_installed =
        package_path(file) || strstr(file, "/lib/python") || text_starts_with(file, "<frozen");
    return is_installed ? FUNCTION_OF_FRAMEWORK : 0U;
}
