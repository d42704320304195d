/* Asks the kernel for the event that nsys samples by, since a container can forbid it too. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/memory.h"

/* Above this level, Debian's and Ubuntu's kernels let only root open an event. */
enum { HIGHEST_OPEN_LEVEL = 2 };

static long paranoid_level(void)
{
    char text[16] = "";
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    if (!file)
        return 0;
    long level = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0;
    fclose(file);
    return level;
}

char *machine_sampling_obstacle(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    long level = paranoid_level();
    if (level > HIGHEST_OPEN_LEVEL && geteuid() != 0)
        return memory_format("kernel.perf_event_paranoid is %ld, and sampling needs %d or less",
                             level, HIGHEST_OPEN_LEVEL);
    long descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return memory_format("the kernel or the container refuses perf_event_open (%s)",
                             strerror(errno));
    close((int)descriptor);
    return NULL;
}
