#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/date.h"
#include "base/leftovers.h"
#include "base/parallel.h"
#include "parts.h"

enum {
    DEADLINE_MS = 500, /* from an interrupt to the end of the program */
    REPEAT_MS = 1000,  /* two interrupts within this count as one, as `timeout` sends two */
    CHECK_MS = 10,
};

/* A command that takes the terminal has its own handling of all but the first three. */
static const int watched[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1, SIGUSR2, SIGQUIT, SIGXCPU};
enum { ALWAYS_WATCHED = 3 };

static _Atomic(struct watcher *) running;

void watcher_die_of(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(signal_number);
    _exit(128 + signal_number); /* the first process of a container does not die of a signal */
}

/* A scheduler may send SIGINT and then SIGTERM, and a lost terminal sends SIGHUP more than once. */
static bool is_deliberate(const struct watcher *watcher, int number)
{
    if (date_steady_ms() <= watcher->caught_ms + REPEAT_MS)
        return false;
    return number == SIGINT || (number == SIGTERM && watcher->caught == SIGTERM);
}

static void hold(struct watcher *watcher, int number)
{
    struct progress *progress = &watcher->progress;
    if (number == SIGPIPE)
        return;
    if (number == SIGUSR1 || number == SIGUSR2) {
        progress->warning = number;
    } else if (!watcher->caught) {
        watcher->caught_ms = date_steady_ms();
        watcher->caught = number;
        progress->interrupt = number;
    } else if (is_deliberate(watcher, number)) {
        watcher->caught_ms = date_steady_ms();
        /* Work that has not heeded the last one is stuck. */
        if (progress->cancelled)
            progress->must_finish = false;
        progress->cancelled = true;
    }
}

static void cancel(struct watcher *watcher, int number)
{
    if (!watcher_is_interrupted(watcher)) {
        watcher->caught_ms = date_steady_ms();
        watcher->caught = number;
    } else if (!watcher->has_thread && is_deliberate(watcher, number)) {
        watcher_die_of(number);
    }
    watcher->progress.cancelled = true;
}

static void take_signal(int number)
{
    struct watcher *watcher = running;
    int saved = errno;
    if (!watcher)
        return;
    if (watcher->progress.must_finish)
        hold(watcher, number);
    else
        cancel(watcher, number);
    sem_post(&watcher->wake);
    errno = saved;
}

/* It has a thread of its own, as the command may be deep in a computation or a blocked write. */
static void *keep_deadline(void *context)
{
    struct watcher *watcher = context;
    while (!watcher->is_stopping && !watcher_is_interrupted(watcher))
        sem_wait(&watcher->wake);
    int64_t deadline_ms = date_steady_ms() + DEADLINE_MS;
    while (!watcher->is_stopping) {
        if (watcher->progress.must_finish) {
            deadline_ms = date_steady_ms() + DEADLINE_MS;
        } else if (date_steady_ms() >= deadline_ms) {
            leftovers_clear();
            watcher_die_of(watcher->caught);
        }
        poll(NULL, 0, CHECK_MS);
    }
    return NULL;
}

static void replace_handler(int number, void (*old)(int), void (*new)(int))
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == old)
        sigaction(number, &(struct sigaction){.sa_handler = new}, NULL);
}

void watcher_start(struct watcher *watcher, bool is_headless)
{
    memset(watcher, 0, sizeof *watcher);
    sem_init(&watcher->wake, 0, 0);
    watcher->has_thread = parallel_start(&watcher->thread, keep_deadline, watcher);
    running = watcher;
    /* A signal that nohup ignores stays ignored. */
    for (size_t i = 0; i < (is_headless ? LENGTH(watched) : ALWAYS_WATCHED); i++)
        replace_handler(watched[i], SIG_DFL, take_signal);
}

bool watcher_is_interrupted(const struct watcher *watcher)
{
    return watcher->caught && watcher->caught != SIGPIPE;
}

bool watcher_has_interrupt(void)
{
    const struct watcher *watcher = running;
    return watcher && watcher_is_interrupted(watcher);
}

int watcher_stop(struct watcher *watcher)
{
    for (size_t i = 0; i < LENGTH(watched); i++)
        replace_handler(watched[i], take_signal, SIG_DFL);
    running = NULL;
    watcher->is_stopping = true;
    sem_post(&watcher->wake);
    if (watcher->has_thread)
        pthread_join(watcher->thread, NULL);
    sem_destroy(&watcher->wake);
    /* A warning that could not be passed on has become the interrupt. */
    return watcher->caught ? watcher->caught : watcher->progress.interrupt;
}
