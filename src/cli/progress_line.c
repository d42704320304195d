#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "parts.h"

enum { QUIET_MS = 300, REFRESH_MS = 100 };

static void *show_progress(void *context)
{
    const struct progress_line *shown = context;
    struct pollfd stop = {.fd = shown->wake[0], .events = POLLIN};
    int width = 0;
    for (int wait_ms = QUIET_MS; poll(&stop, 1, wait_ms) == 0; wait_ms = REFRESH_MS) {
        const char *stage = shown->progress->stage;
        double share = progress_share(shown->progress);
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

void progress_line_show(struct progress_line *line, const struct progress *progress)
{
    line->progress = progress;
    if (!isatty(STDERR_FILENO) || pipe2(line->wake, O_CLOEXEC) != 0)
        return;
    line->is_shown = parallel_start(&line->thread, show_progress, line);
    if (!line->is_shown) {
        close(line->wake[0]);
        close(line->wake[1]);
    }
}

void progress_line_hide(struct progress_line *line)
{
    if (!line->is_shown)
        return;
    close(line->wake[1]);
    pthread_join(line->thread, NULL);
    close(line->wake[0]);
    line->is_shown = false;
}
