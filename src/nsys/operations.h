/* The operations of the descriptors in formats.c. trace/format.h says what each must do. */
#pragma once

#include "trace/builder.h"

bool nsys_read_export(struct builder *builder, const char *path, const struct load_options *options,
                      struct error *error);
bool nsys_read_converted(struct builder *builder, const char *path,
                         const struct load_options *options, struct error *error);
bool nsys_write_cut(struct cut *cut, const char *path, const struct load_options *options,
                    struct error *error);
bool nsys_copy_without_secrets(const char *from, const char *to, mode_t mode,
                               const struct load_options *options, struct error *error);
bool nsys_identify_capture(const char *path, char id[ID_TEXT_SIZE]);
bool nsys_is_demo(const char *path);
bool nsys_read_stacks(struct call_stacks *stacks, const struct profile *profile,
                      enum stack_source source, const struct load_options *options,
                      struct error *error);
