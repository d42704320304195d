#include "base/parallel.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"

enum { MOST_THREADS = 32 };

/* Reads up to two numbers from the start of a file. What is not there, or is "max", is 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2])
{
    char *path = memory_format("%s/%s", folder, name);
    struct buffer text = {0};
    struct error ignored;
    char *end = NULL;
    file_read(path, 256, &text, &ignored);
    numbers[0] = strtoll(buffer_text(&text), &end, 10);
    numbers[1] = strtoll(end, NULL, 10);
    buffer_free(&text);
    free(path);
}

static int folder_limit(const char *folder)
{
    long long quota[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) { /* cgroup v1 keeps the two numbers in two files */
        long long period[2];
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0)
        return 0;
    return (int)MIN((quota[0] - 1) / quota[1] + 1, MOST_THREADS);
}

int parallel_cgroup_limit(const char *membership, const char *root)
{
    int limit = 0;
    char *lines = memory_text(membership);
    char *rest = lines;
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (!line || (*controllers && !strstr(controllers, "cpu")))
            continue;
        /* A quota on any ancestor binds too. */
        for (char *slash = strchr(line, '\0'); slash; slash = strrchr(line, '/')) {
            *slash = '\0';
            char *folder = memory_format("%s/%s%s", root, controllers, line);
            int cpus = folder_limit(folder);
            if (cpus && (!limit || cpus < limit))
                limit = cpus;
            free(folder);
        }
    }
    free(lines);
    return limit;
}

int parallel_allowed(void)
{
    cpu_set_t cpus;
    long count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                               : sysconf(_SC_NPROCESSORS_ONLN);
    struct buffer membership = {0};
    struct error ignored;
    file_read("/proc/self/cgroup", 1 << 16, &membership, &ignored);
    int limit = parallel_cgroup_limit(buffer_text(&membership), "/sys/fs/cgroup");
    buffer_free(&membership);
    return (int)CLAMP(count, 1, limit ? limit : MOST_THREADS);
}

bool parallel_start(pthread_t *thread, void *(*run)(void *), void *context)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, NULL, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

struct queue {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

static void *drain(void *shared)
{
    struct queue *queue = shared;
    for (size_t index = 0; (index = queue->next++) < queue->count;)
        queue->work(queue->context, index);
    return NULL;
}

void parallel_for(int threads, size_t count, void (*work)(void *context, size_t index),
                  void *context)
{
    struct queue queue = {.count = count, .work = work, .context = context};
    pthread_t helpers[MOST_THREADS];
    size_t wanted = MIN((size_t)CLAMP(threads, 1, MOST_THREADS), count);
    size_t started = 0;
    /* Where the system refuses a thread, those that did start do its share. */
    while (started + 1 < wanted && parallel_start(&helpers[started], drain, &queue))
        started++;
    drain(&queue);
    while (started)
        pthread_join(helpers[--started], NULL);
}
