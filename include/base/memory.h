/* Allocation that fails in one place: no function here returns NULL. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *memory_text(const char *text);
__attribute__((returns_nonnull)) char *memory_text_part(const char *text, size_t length);
__attribute__((returns_nonnull)) char *memory_format(const char *format, ...) PRINTF(1);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *memory_vformat(const char *format,
                                                                            va_list arguments);

/* Sets the allocator up for a few large arrays. Call it first. */
void memory_tune(void);

/* Gives the system back the pages of small blocks that were freed. */
void memory_trim(void);

/* Frees `*slot` and stores a copy of `text`, which may be NULL or the old value. */
void memory_replace_text(char **slot, const char *text);

/* Says that memory ran out and exits. For allocations that a library makes. */
_Noreturn void memory_exhausted(void);

/* Prints `message` and exits as after any failure. A signal handler may call it. */
_Noreturn void memory_give_up(const char *message);

/* Runs `restore` before such a message is printed, so that it lands on a usable terminal. */
void memory_before_exit(void (*restore)(void));
