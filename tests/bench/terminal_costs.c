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

struct terminal_costs measure_terminal(const char *program, const char *profile)
{
    int terminal = -1;
    file_remove_tree("session");
    pid_t child = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 36, .ws_col = 120});
    if (child == 0) {
        setenv("TERM", "xterm-256color", 1);
        execl(program, program, profile, "--session", "session", (char *)NULL);
        _exit(127);
    }
    struct buffer screen = {0};
    while (!memmem(buffer_text(&screen), screen.count, "zoom", 4))
        if (child < 0 || !receive(terminal, PATIENCE_MS, QUIET_MS, &screen))
            bench_fail("the viewer", "it did not open");
    buffer_free(&screen);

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
    send_keys(terminal, "Q");
    close(terminal);
    waitpid(child, NULL, 0);
    file_remove_tree("session");
    return costs;
}
