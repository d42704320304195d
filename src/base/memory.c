#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

enum { LARGE_BLOCK = 4 << 20 };

static void (*before_exit)(void);

void memory_before_exit(void (*restore)(void))
{
    before_exit = restore;
}

_Noreturn void memory_give_up(const char *message)
{
    if (before_exit)
        before_exit();
    ssize_t ignored = write(STDERR_FILENO, message, strlen(message));
    (void)ignored;
    _exit(ERROR_FAILED);
}

_Noreturn void memory_exhausted(void)
{
    memory_give_up(
        "nsyscope: out of memory\n"
        "  load a part of the profile: --partial with --trim START END, or with --gpu N\n");
}

void memory_tune(void)
{
#ifdef __GLIBC__
    /*
     * Left alone, glibc learns to keep large blocks after they are freed, and to reserve 64 MB of
     * address space for each thread, which counts against ulimit -v. Smaller blocks are worth
     * keeping, as fresh pages are slow to get.
     */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 4 * LARGE_BLOCK);
    mallopt(M_ARENA_MAX, 1);
#endif
}

void memory_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static void *checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

/*
 * Huge pages spare most page faults, which take a quarter of a first open. A large block is a
 * mapping of its own. The advice covers all of that, as a split one cannot grow without a copy.
 */
static void *advised(void *block, size_t bytes)
{
    if (bytes >= LARGE_BLOCK) {
        size_t before = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return advised(checked(calloc(count ? count : 1, size)), count * size);
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return advised(checked(reallocarray(block, count ? count : 1, size)), count * size);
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
