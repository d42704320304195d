#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

_Noreturn void bench_fail(const char *what, const char *why)
{
    fprintf(stderr, "bench: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

double quantile(vec_samples *samples, double share)
{
    if (!samples->count)
        bench_fail("a figure", "it has no samples");
    vec_sort(samples, by_value);
    return samples->at[MIN((size_t)(share * (double)samples->count), samples->count - 1)];
}

struct cost try_program(const char *const arguments[], double most_cpu_seconds, int *status)
{
    double start = seconds_now();
    pid_t child = fork();
    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        dup2(open("messages.txt", O_WRONLY | O_CREAT | O_TRUNC, 0666), STDERR_FILENO);
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)most_cpu_seconds},
                  NULL);
        execvp(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    struct rusage usage;
    if (child < 0 || wait4(child, status, 0, &usage) < 0)
        bench_fail(arguments[0], strerror(errno));
    return (struct cost){
        .seconds = seconds_now() - start,
        .peak_bytes = 1024.0 * (double)usage.ru_maxrss,
        .cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
    };
}

struct cost run_program(const char *const arguments[])
{
    int status = 0;
    struct cost cost = try_program(arguments, 0, &status);
    if (status != 0)
        bench_fail(arguments[0],
                   "it failed; what it said is in messages.txt, in the benchmark's folder");
    return cost;
}

void take_medians(double *medians, vec_samples *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        medians[i] = samples[i].count ? quantile(&samples[i], 0.5) : 0;
        vec_free(&samples[i]);
    }
}
