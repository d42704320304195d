/* What the real program sends to a terminal. */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "bench.h"

enum { QUIET_MS = 60, PATIENCE_MS = 120000, IDLE_MS = 2500, PANS_PER_ZOOM = 8, ZOOMS = 6 };

/*
 * Reads until nothing has come for `quiet_ms`, having waited up to `first_ms` for the first byte.
 */
static size_t receive(int terminal, int first_ms, int quiet_ms, struct buffer *text)
{
    size_t total = 0;
    char block[65536];
    ssize_t size = 0;
    while (poll(&(struct pollfd){.fd = terminal, .events = POLLIN}, 1,
                total ? quiet_ms : first_ms) > 0 &&
           (size = read(terminal, block, sizeof block)) > 0) {
        total += (size_t)size;
        if (text)
            buffer_add_bytes(text, block, (size_t)size);
    }
    return total;
}

static size_t send_keys(int terminal, const char *keys)
{
    if (write(terminal, keys, strlen(keys)) < 0)
        bench_fail("the viewer", "it has gone");
    return receive(terminal, 500, QUIET_MS, NULL);
}

struct viewing {
    int terminal;
    pid_t child;
};

/* Returns as soon as the text is on the terminal. `flag` may be NULL. */
static struct viewing view_until(const char *program, const char *profile, const char *flag,
                                 const char *text)
{
    struct viewing viewing = {.terminal = -1};
    struct winsize size = {.ws_row = 36, .ws_col = 120};
    viewing.child = forkpty(&viewing.terminal, NULL, NULL, &size);
    if (viewing.child == 0) {
        setenv("TERM", "xterm-256color", 1);
        execl(program, program, profile, "--session", "session", flag, (char *)NULL);
        _exit(127);
    }
    struct buffer screen = {0};
    while (!memmem(buffer_text(&screen), screen.count, text, strlen(text)))
        if (viewing.child < 0 || !receive(viewing.terminal, PATIENCE_MS, 0, &screen))
            bench_fail("the viewer", "it did not open");
    buffer_free(&screen);
    return viewing;
}

/* Returns the seconds that it took. */
static double quit(struct viewing viewing)
{
    double start = seconds_now();
    if (write(viewing.terminal, "Q", 1) < 0)
        bench_fail("the viewer", "it has gone");
    receive(viewing.terminal, PATIENCE_MS, PATIENCE_MS, NULL);
    waitpid(viewing.child, NULL, 0);
    double seconds = seconds_now() - start;
    close(viewing.terminal);
    file_remove_tree("session");
    return seconds;
}

/* The hints come last in a frame. Only frames with lanes have "zoom", and only the whole "flame".
 */
double measure_first_frame(const char *program, const char *profile)
{
    double start = seconds_now();
    struct viewing viewing = view_until(program, profile, "--no-cache", "zoom");
    double seconds = seconds_now() - start;
    quit(viewing);
    return seconds;
}

double measure_quit(const char *program, const char *profile)
{
    RUN(program, "cache", "clear");
    struct viewing viewing = view_until(program, profile, NULL, "flame");
    receive(viewing.terminal, 200, 200, NULL);
    return quit(viewing);
}

struct terminal_costs measure_terminal(const char *program, const char *profile)
{
    file_remove_tree("session");
    struct viewing viewing = view_until(program, profile, NULL, "flame");
    int terminal = viewing.terminal;

    /* The cursor is first taken to the edge, so that every key that is counted moves the window. */
    size_t bytes = 0;
    receive(terminal, 1000, 300, NULL); /* the sentence */
    send_keys(terminal, "0+");
    for (int zoom = 0; zoom < ZOOMS; zoom++) {
        send_keys(terminal, "+++");
        for (int i = 0; i < 50; i++)
            if (write(terminal, "\033OC", 3) < 0)
                bench_fail("the viewer", "it has gone");
        receive(terminal, 500, QUIET_MS, NULL);
        for (int i = 0; i < PANS_PER_ZOOM; i++)
            bytes += send_keys(terminal, i % 4 == 3 ? "\033[6~" : "\033OC");
    }
    struct terminal_costs costs = {(double)bytes / (ZOOMS * PANS_PER_ZOOM),
                                   (double)receive(terminal, IDLE_MS, IDLE_MS, NULL)};
    quit(viewing);
    return costs;
}
