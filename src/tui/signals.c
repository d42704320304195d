#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

static const int queued[] = {SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH};
static const int fatal[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGQUIT, SIGXCPU,
                            SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGTRAP, SIGSYS};

/* A handler can reach nothing else. */
static struct {
    int pipe[2];
    struct sigaction before[NSIG];
    char sequence[256];
    struct termios modes;
    volatile sig_atomic_t can_rescue;
    _Atomic(struct progress *) to_cancel;
} state;

void signals_cancel_with(struct progress *progress)
{
    state.to_cancel = progress;
}

static void send_byte(int number)
{
    struct progress *progress = state.to_cancel;
    if (progress && (number == SIGINT || number == SIGTERM || number == SIGHUP))
        progress->cancelled = true;
    if (progress && number == SIGINT)
        return;
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    ssize_t ignored = write(state.pipe[1], &byte, 1); /* a full pipe wakes the loop as well */
    (void)ignored;
    errno = saved;
}

void signals_wake(void)
{
    send_byte(0);
}

static void rescue(void)
{
    if (!state.can_rescue)
        return;
    state.can_rescue = 0;
    ssize_t ignored = write(STDOUT_FILENO, state.sequence, strlen(state.sequence));
    (void)ignored;
    tcsetattr(STDIN_FILENO, TCSANOW, &state.modes);
}

static void die(int number)
{
    rescue();
    sigaction(number, &state.before[number], NULL);
    raise(number);
}

static void install(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigaction(number, NULL, &state.before[number]);
    if (state.before[number].sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

int signals_begin(void)
{
    /* On a stack of its own, the handler also runs after a stack overflow. */
    static char spare_stack[64 * 1024];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);

    if (pipe2(state.pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return -1;
    for (size_t i = 0; i < LENGTH(queued); i++)
        install(queued[i], send_byte, SA_RESTART);
    for (size_t i = 0; i < LENGTH(fatal); i++)
        install(fatal[i], die, SA_ONSTACK);
    memory_before_exit(rescue);
    return state.pipe[0];
}

void signals_end(void)
{
    state.can_rescue = 0;
    for (size_t i = 0; i < LENGTH(queued); i++)
        sigaction(queued[i], &state.before[queued[i]], NULL);
    for (size_t i = 0; i < LENGTH(fatal); i++)
        sigaction(fatal[i], &state.before[fatal[i]], NULL);
    close(state.pipe[0]);
    close(state.pipe[1]);
}

void signals_set_rescue(const char *sequence, const struct termios *modes)
{
    snprintf(state.sequence, sizeof state.sequence, "%s", sequence);
    state.modes = *modes;
    state.can_rescue = 1;
}

void signals_suspend(void)
{
    struct sigaction ours;
    state.can_rescue = 0;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    state.can_rescue = 1;
}
