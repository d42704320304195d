#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/leftovers.h"
#include "child.h"

enum { KEPT_OUTPUT = 8192 };

static bool is_executable(const char *path)
{
    return access(path, X_OK) == 0 && !file_is_folder(path);
}

char *process_find(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? memory_text(name) : NULL;
    const char *search = getenv("PATH");
    char *folders = memory_text(search ? search : "/usr/local/bin:/usr/bin:/bin");
    char *rest = folders;
    char *found = NULL;
    for (const char *folder = NULL; !found && (folder = strsep(&rest, ":"));) {
        found = memory_format("%s/%s", *folder ? folder : ".", name);
        if (!is_executable(found))
            memory_replace_text(&found, NULL);
    }
    free(folders);
    return found;
}

/* Returns an errno value. The child leads a process group, so that all of it can be ended. */
static int spawn(const char *const arguments[], const struct process_options *options, int output,
                 pid_t *child)
{
    int input = options->input ? memfd_create("input", MFD_CLOEXEC) : -1;
    if (options->input &&
        (input < 0 || pwrite(input, options->input, strlen(options->input), 0) < 0)) {
        int cause = errno;
        if (input >= 0)
            close(input);
        return cause;
    }
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (options->input)
        posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);

    static const int job_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2};
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    sigemptyset(&signals);
    for (size_t i = 0; options->is_shielded && i < LENGTH(job_signals); i++)
        sigaddset(&signals, job_signals[i]);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);

    char *const *unchanged = NULL; /* posix_spawn() predates const, and does not write to them */
    memcpy(&unchanged, &arguments, sizeof unchanged);
    int cause = posix_spawn(child, arguments[0], &files, &attributes, unchanged,
                            options->environment ? options->environment : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (input >= 0)
        close(input);
    return cause;
}

/* Before glibc 2.29, posix_spawn() cannot change the child's folder alone. */
static int spawn_in_folder(const char *const arguments[], const struct process_options *options,
                           int output, pid_t *child)
{
    int here = open(".", O_PATH | O_CLOEXEC);
    if (here < 0)
        return errno;
    int cause = chdir(options->folder) == 0 ? spawn(arguments, options, output, child) : errno;
    if (fchdir(here) != 0)
        memory_give_up("cannot return to the working folder");
    close(here);
    return cause;
}

bool child_start(struct child *child, const char *const arguments[],
                 const struct process_options *options, struct buffer *output, struct error *error)
{
    int ends[2];
    *child = (struct child){.options = options, .output = output};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_failed(error, "cannot run %s: %s", arguments[0], strerror(errno));
    int cause =
        (options->folder ? spawn_in_folder : spawn)(arguments, options, ends[1], &child->id);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return error_failed(error, "cannot run %s: %s", arguments[0], strerror(cause));
    }
    child->pipe = ends[0];
    leftovers_add_group(child->id);
    return true;
}

static void keep_end(struct buffer *output, const char *bytes, size_t count)
{
    if (output->count > 2 * (size_t)KEPT_OUTPUT) {
        memmove(output->at, output->at + output->count - KEPT_OUTPUT, KEPT_OUTPUT);
        buffer_cut(output, KEPT_OUTPUT);
    }
    buffer_add_bytes(output, bytes, count);
}

bool child_collect(struct child *child, int wait_ms)
{
    struct pollfd readable = {.fd = child->is_silent ? -1 : child->pipe, .events = POLLIN};
    char block[4096];
    if (poll(&readable, 1, child->is_silent ? 1 : wait_ms) <= 0)
        return false;
    ssize_t size = read(child->pipe, block, sizeof block);
    if (size <= 0) {
        child->is_silent = true;
        return false;
    }
    if (child->options->take)
        child->options->take(child->options->context, block, (size_t)size);
    if (child->output)
        keep_end(child->output, block, (size_t)size);
    return true;
}

void child_close(struct child *child)
{
    /* Something that it left running may print for ever. */
    for (int blocks = 0; blocks < 32 && child_collect(child, 0);)
        blocks++;
    close(child->pipe);
    leftovers_drop_group(child->id);
}

int child_status(int outcome)
{
    return WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
}

const char *const *process_arguments(vec_text *words)
{
    const char *const *arguments = NULL;
    vec_push(words, NULL);
    words->count--;
    memcpy(&arguments, &words->at, sizeof arguments);
    return arguments;
}

void process_take_all(void *buffer, const char *bytes, size_t count)
{
    buffer_add_bytes(buffer, bytes, count);
}

bool process_run(const char *const arguments[], const struct progress *progress,
                 struct buffer *output, int *status, struct error *error)
{
    return process_run_with(arguments, &(struct process_options){0}, progress, output, status,
                            error);
}

bool process_run_with(const char *const arguments[], const struct process_options *options,
                      const struct progress *progress, struct buffer *output, int *status,
                      struct error *error)
{
    struct child child;
    if (!child_start(&child, arguments, options, output, error))
        return false;
    int outcome = 0;
    pid_t ended = 0;
    while ((ended = waitpid(child.id, &outcome, WNOHANG)) == 0) {
        if (progress_cancelled(progress))
            kill(-child.id, SIGKILL);
        child_collect(&child, CHILD_CHECK_MS);
    }
    int cause = errno;
    if (progress_cancelled(progress))
        kill(-child.id, SIGKILL); /* what it left behind */
    child_close(&child);

    if (progress_cancelled(progress))
        return error_cancelled(error);
    if (ended < 0)
        return error_failed(error, "lost track of %s: %s", arguments[0], strerror(cause));
    *status = child_status(outcome);
    return true;
}
