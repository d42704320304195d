/* What the names in a call stack say. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* Whether a symbol is empty, or only an address. */
bool symbol_is_address(const char *symbol);

/* Its scopes and its function, demangled: no types, arguments or version. "at::native::sum". */
void symbol_add_short(struct buffer *out, const char *symbol);

/*
 * The end of a path that says nothing of the user: a file's name, or its place in an installed
 * Python package, as in "torch/utils/data/dataloader.py".
 */
const char *symbol_module_name(const char *path);

/* The same with the packages' folder, for a file that is shared and then read again. */
const char *symbol_shared_path(const char *path);

/* These give enum function_flag. The symbol is "" where it is unresolved. */
uint32_t symbol_native_flags(const char *symbol, const char *module);
uint32_t symbol_python_flags(const char *file);
