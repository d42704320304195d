#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static void (*before_exit)(void);

void memory_before_exit(void (*restore)(void))
{
    before_exit = restore;
}

_Noreturn void memory_exhausted(void)
{
    if (before_exit)
        before_exit();
    fputs("nsyscope: out of memory\n", stderr);
    _exit(ERROR_FAILED);
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        memory_exhausted();
    return checked(realloc(block, bytes ? bytes : 1));
}

char *memory_text(const char *text)
{
    return checked(strdup(text));
}

char *memory_text_part(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *memory_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return text;
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void memory_replace_text(char **slot, const char *text)
{
    char *copy = text ? memory_text(text) : NULL;
    free(*slot);
    *slot = copy;
}
