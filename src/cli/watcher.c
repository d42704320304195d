#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>

#include <unistd.h>

#include "base/date.h"
#include "base/parallel.h"
#include "parts.h"

enum { QUIET_MS = 300, REFRESH_MS = 100 };

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
static _Atomic(struct progress *) interrupted;
static volatile sig_atomic_t caught;

static void cancel(int number)
{
    /* A later interrupt ends the program at once. The two that `timeout` sends count as one. */
    static _Atomic(int64_t) first_ms;
    struct progress *progress = interrupted;
    if (!caught) {
        first_ms = date_steady_ms();
    } else if (date_steady_ms() > first_ms + 1000) {
        signal(number, SIG_DFL);
        raise(number);
    }
    caught = number;
    if (progress)
        progress->cancelled = true;
}

static void *show_progress(void *context)
{
    struct watcher *watcher = context;
    struct pollfd stop = {.fd = watcher->wake[0], .events = POLLIN};
    int width = 0;
    for (int wait_ms = QUIET_MS; poll(&stop, 1, wait_ms) == 0; wait_ms = REFRESH_MS) {
        const char *stage = watcher->progress.stage;
        double share = progress_share(&watcher->progress);
        char line[80] = "";
        if (stage)
            snprintf(line, sizeof line, "%s... %.8s", stage,
                     share < 0 ? "" : number_percent(share).text);
        width = MAX(width, (int)strlen(line));
        if (width)
            fprintf(stderr, "\r%-*s\r", width, line);
    }
    if (width)
        fprintf(stderr, "\r%*s\r", width, "");
    return NULL;
}

void watcher_start(struct watcher *watcher, bool is_headless)
{
    memset(watcher, 0, sizeof *watcher);
    interrupted = &watcher->progress;
    /* A signal that nohup ignores stays ignored. */
    struct sigaction action = {.sa_handler = cancel};
    for (size_t i = 0; i < LENGTH(interrupts); i++) {
        struct sigaction before;
        if ((is_headless || interrupts[i] != SIGPIPE) &&
            sigaction(interrupts[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    }
    if (!is_headless || !isatty(STDERR_FILENO) || pipe2(watcher->wake, O_CLOEXEC) != 0)
        return;
    watcher->shown = parallel_start(&watcher->thread, show_progress, watcher);
    if (!watcher->shown) {
        close(watcher->wake[0]);
        close(watcher->wake[1]);
    }
}

void watcher_hide(struct watcher *watcher)
{
    if (!watcher->shown)
        return;
    close(watcher->wake[1]);
    pthread_join(watcher->thread, NULL);
    close(watcher->wake[0]);
    watcher->shown = false;
}

bool watcher_is_interrupted(const struct watcher *watcher)
{
    return watcher->progress.cancelled && caught != SIGPIPE;
}

int watcher_stop(struct watcher *watcher)
{
    watcher_hide(watcher);
    interrupted = NULL;
    if (caught)
        signal(caught, SIG_DFL);
    return caught;
}
