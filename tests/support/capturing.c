#include "capturing.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/memory.h"

enum { CHECK_US = 10000 };

void capturing_write_program(const char *body)
{
    write_text_file("train",
                    kept(memory_format("#!/bin/sh\necho ran >>\"$HOME/runs\"\n%s\n", body)));
    ck_assert_int_eq(chmod("train", 0755), 0);
}

void capturing_begin(void)
{
    write_training("slow.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    write_training("quick.sqlite", .seed = 1);
    stand_in_for_profiler();
    capturing_write_program("cp slow.sqlite captured");
}

pid_t capturing_start(const char *const words[], int output)
{
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child)
        return child;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    if (output < 0 && freopen("out", "w", stdout) && freopen("err", "w", stderr))
        program_exec(words);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
        program_exec(words);
    _exit(EXIT_FAILURE);
}

int capturing_finish(pid_t child)
{
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

void capturing_wait_for(const char *path, const char *text)
{
    while (!exists(path) || !strstr(text_of_file(path), text))
        usleep(CHECK_US);
}

void capturing_wait_for_end(const char *path)
{
    /* A process that has ended has no folder, even before it is reaped. */
    const char *folder = kept(memory_format("/proc/%ld/cwd", strtol(text_of_file(path), NULL, 10)));
    while (exists(folder))
        usleep(CHECK_US);
}

unsigned capturing_mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_mode & 0777;
}
