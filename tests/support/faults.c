#include "support/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/types.h>

static enum fault planned;
static int chosen_call;
static int calls;

void faults_begin(enum fault fault, int call)
{
    planned = fault;
    chosen_call = call;
    calls = 0;
}

bool faults_end(void)
{
    bool reached = calls >= chosen_call;
    chosen_call = 0;
    return reached;
}

static bool fails(bool needs_room)
{
    if (!chosen_call || ++calls < chosen_call)
        return false;
    if (planned == FAULT_KILL)
        raise(SIGKILL);
    bool failing = calls == chosen_call || (planned == FAULT_DISK_FULL && needs_room);
    if (failing)
        errno = ENOSPC;
    return failing;
}

#define DECLARE(name, parameters)                        \
    int real_##name parameters __asm__("__real_" #name); \
    int wrapped_##name parameters __asm__("__wrap_" #name)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(name, needs_room, parameters, arguments)          \
    DECLARE(name, parameters);                                 \
    int wrapped_##name parameters                              \
    {                                                          \
        return fails(needs_room) ? -1 : real_##name arguments; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(fflush, true, (FILE * stream), (stream))
WRAP(fsync, true, (int descriptor), (descriptor))
WRAP(link, true, (const char *from, const char *to), (from, to))
WRAP(mkdir, true, (const char *path, mode_t mode), (path, mode))
WRAP(rename, true, (const char *from, const char *to), (from, to))
WRAP(renameat2, true, (int here, const char *from, int there, const char *to, unsigned flags),
     (here, from, there, to, flags))
WRAP(unlink, false, (const char *path), (path))

DECLARE(open64, (const char *path, int flags, ...));

int wrapped_open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return (flags & O_CREAT) && fails(true) ? -1 : real_open64(path, flags, mode);
}
