/* The parts of a kernel's name. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

struct name_part {
    const char *at;
    size_t length;
};

/*
 * Of "void at::native::reduce_kernel<512, Op>(T1)". A name that is no signature is all `function`.
 */
struct kernel_name {
    struct name_part scope;     /* "at::native::" */
    struct name_part function;  /* "reduce_kernel" */
    struct name_part arguments; /* "<512, Op>" */
    bool is_launcher;           /* a library's, which runs the operation in its arguments */
};

struct kernel_name kernel_name_split(const char *demangled);

/* Its function's name, led by the operation or functor where that is a launcher. */
void kernel_name_add_short(struct buffer *out, const char *demangled);

/* Whether `words` are a word of its template arguments, a space, and its function's name. */
bool kernel_name_answers_to(const char *demangled, const char *words);

/*
 * Fills an empty buffer with the scopes and function of a name that is still mangled, and the rest
 * of it in angle brackets. Another name adds nothing.
 */
void kernel_name_add_unmangled(struct buffer *out, const char *name);

/* The whole name, less the counters that a compiler appended, as to "triton_poi_fused_add_7". */
void kernel_name_add_identity(struct buffer *out, const char *demangled);
