/*
 * Stopping the program under a profiler without losing the report.
 *
 * nsys runs the program in a process group of its own, and passes SIGINT and SIGTERM on to it. But
 * if one of them comes after the program has ended, nsys drops what it is writing and exits with
 * 0; one that comes while it starts can make it hang; and SIGHUP, SIGUSR1 and SIGUSR2 kill it. So
 * signals go straight to the program. Only a profiler that has never been seen to make a process
 * group gets SIGINT itself.
 */
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"
#include "child.h"

enum { START_MS = 2000, LINGER_MS = 1000 };

struct profiler {
    struct child child;
    const char *name;
    struct progress *progress;
    void (*tell)(const char *bytes, size_t count);
    vec_descendants strangers; /* children from before, such as a shell's >(tee log) */
    int64_t started_ms;
    int64_t next_look_ms;
    bool makes_groups; /* a process of its making has been seen outside its own group */
    bool has_told;
    bool was_stopped;
};

static void say(const struct profiler *profiler, const char *before, const char *after)
{
    char *line = memory_format("\nnsyscope: %s%s%s\n", before, profiler->name, after);
    if (profiler->tell)
        profiler->tell(line, strlen(line));
    free(line);
}

/*
 * The processes that the profiler's group has started in other groups. One that still has its
 * parent's name is a part of the profiler, such as its agent on the way to becoming a daemon.
 */
static vec_descendants find_program(struct profiler *profiler)
{
    pid_t group = profiler->child.id;
    vec_descendants all = descendants_of(getpid(), &profiler->strangers);
    vec_descendants program = {0};
    vec_each (process, &all) {
        const struct descendant *parent = descendants_find(&all, process->parent);
        if (process->group == group)
            continue;
        profiler->makes_groups = true;
        if (parent && parent->group == group && strcmp(parent->name, process->name) != 0)
            vec_push(&program, *process);
    }
    vec_free(&all);
    return program;
}

/* Reading /proc disturbs what is being measured, so it is done ever more rarely. */
static void look_for_program(struct profiler *profiler)
{
    int64_t now_ms = date_steady_ms();
    if (profiler->makes_groups || now_ms < profiler->next_look_ms)
        return;
    vec_descendants program = find_program(profiler);
    profiler->next_look_ms = now_ms + CHILD_CHECK_MS + (now_ms - profiler->started_ms) / 4;
    vec_free(&program);
}

static void pass_warning(struct profiler *profiler, int number)
{
    vec_descendants program = find_program(profiler);
    vec_each (process, &program)
        kill(process->id, number);
    if (!profiler->makes_groups && !profiler->progress->interrupt)
        profiler->progress->interrupt = number;
    vec_free(&program);
}

/* Called until there is a program to stop, as it may not have started yet. */
static void pass_interrupt(struct profiler *profiler)
{
    int number = profiler->progress->interrupt;
    vec_descendants program = find_program(profiler);
    vec_each (process, &program)
        kill(-process->group, number == SIGINT ? SIGINT : SIGTERM);
    bool asks_profiler =
        !profiler->makes_groups && date_steady_ms() > profiler->started_ms + START_MS;
    if (asks_profiler)
        kill(-profiler->child.id, SIGINT);
    profiler->was_stopped = program.count || asks_profiler;
    if (!profiler->has_told && program.count)
        say(profiler, "stopping the program, and waiting for ",
            " to write its report; another Ctrl-C kills the program, or gives up if that has "
            "ended");
    else if (!profiler->has_told)
        say(profiler, "waiting for ", " to write its report; another Ctrl-C gives up on it");
    profiler->has_told = true;
    vec_free(&program);
}

static void kill_below(pid_t root, const vec_descendants *spared)
{
    vec_descendants all = descendants_of(root, spared);
    vec_each (process, &all)
        kill(process->id, SIGKILL);
    vec_free(&all);
}

/* False where none of the program is left. */
static bool kill_program(struct profiler *profiler)
{
    vec_descendants program = find_program(profiler);
    bool is_there = program.count > 0;
    vec_each (process, &program) {
        kill_below(process->id, &profiler->strangers);
        kill(-process->group, SIGKILL);
    }
    if (is_there)
        say(profiler, "killed the program; another Ctrl-C gives up on the report of ", "");
    vec_free(&program);
    return is_there;
}

/* Reaps the orphans that have come to this process too. Returns as waitpid() does. */
static pid_t reap(const struct profiler *profiler, int *outcome)
{
    pid_t ended = 0;
    while ((ended = waitpid(-1, outcome, WNOHANG)) > 0 && ended != profiler->child.id)
        continue;
    return ended;
}

static pid_t supervise(struct profiler *profiler, int *outcome)
{
    struct progress *progress = profiler->progress;
    bool has_killed = false;
    pid_t ended = 0;
    while ((ended = reap(profiler, outcome)) == 0) {
        int warning = atomic_exchange(&progress->warning, 0);
        look_for_program(profiler);
        if (warning)
            pass_warning(profiler, warning);
        if (progress->interrupt && !profiler->was_stopped)
            pass_interrupt(profiler);
        if (progress->cancelled && !has_killed && kill_program(profiler)) {
            has_killed = true;
            progress->cancelled = false;
        } else if (progress->cancelled) {
            kill_below(getpid(), &profiler->strangers);
            kill(-profiler->child.id, SIGKILL);
        }
        child_collect(&profiler->child, CHILD_CHECK_MS);
    }
    return ended;
}

/* The profiler's helpers get a moment to tidy up. */
static void end_the_rest(struct profiler *profiler)
{
    int64_t deadline_ms = date_steady_ms() + LINGER_MS;
    for (bool is_any = true; is_any && date_steady_ms() < deadline_ms;) {
        vec_descendants rest = descendants_of(getpid(), &profiler->strangers);
        is_any = rest.count > 0;
        vec_free(&rest);
        if (is_any && !child_collect(&profiler->child, 0))
            usleep(CHILD_CHECK_MS * 1000);
    }
    kill_below(getpid(), &profiler->strangers);
    kill(-profiler->child.id, SIGKILL);
}

bool process_run_profiler(const char *const arguments[], const struct process_options *options,
                          struct progress *progress, void (*tell)(const char *bytes, size_t count),
                          struct profiler_ending *ending, struct error *error)
{
    struct profiler profiler = {.name = file_name(arguments[0]),
                                .progress = progress,
                                .tell = tell,
                                .strangers = descendants_of(getpid(), &(vec_descendants){0}),
                                .started_ms = date_steady_ms()};
    /* The agent of nsys leaves its parent, and stays within reach only this way. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool ran = child_start(&profiler.child, arguments, options, NULL, error);
    if (ran) {
        int outcome = 0;
        if (supervise(&profiler, &outcome) < 0)
            ran = error_failed(error, "lost track of %s: %s", arguments[0], strerror(errno));
        else if (progress->cancelled)
            ran = error_cancelled(error);
        /* A profiler that ends by itself may leave its program running, as --kill=none asks. */
        if (progress->interrupt || WIFSIGNALED(outcome))
            end_the_rest(&profiler);
        child_close(&profiler.child);
        ending->status = child_status(outcome);
        /* A signal to the whole job may end the program before it can be passed on. */
        ending->was_stopped = profiler.was_stopped || (progress->interrupt && ending->status > 128);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    vec_free(&profiler.strangers);
    return ran;
}
