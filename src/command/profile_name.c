/* Where the export of `profile` goes. The tasks of a job agree on that without talking. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "profile.h"

static char *without_suffix(const char *path)
{
    bool has = file_has_suffix(path, ".sqlite") || file_has_suffix(path, ".nsys-rep");
    return memory_text_part(path, has ? (size_t)(strrchr(path, '.') - path) : strlen(path));
}

static void set_stem(struct capture_task *task, const char *stem)
{
    free(task->path);
    free(task->capture.export);
    task->path = memory_format("%s.sqlite", stem);
    /* A job's folder may not be there yet. */
    char *full = file_path_from_here(task->path);
    task->capture.export = file_full_path(full);
    free(full);
}

/* run1, run2, ... here; or for a run after, NAME-after1, ... beside the run before. */
static void take_next_name(struct capture_task *task)
{
    const struct session *session = task->rounds.session;
    const char *before = session ? session->profiles.at[0].path : "run";
    char *folder = file_folder(before);
    char *base = without_suffix(file_is_writable(folder) ? before : file_name(before));
    do {
        char *stem = memory_format("%s%s%d", base, session ? "-after" : "", ++task->number);
        set_stem(task, stem);
        free(stem);
    } while (capture_name_is_used(task->path));
    free(base);
    free(folder);
}

/* Others, such as SLURM_JOB_ID, are the same for all tasks. */
static bool tells_tasks_apart(const char *variable)
{
    static const char *const words[] = {"RANK", "PROCID", "LOCALID", "NODEID"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strstr(variable, words[i]))
            return true;
    return false;
}

static bool add_variable(struct buffer *out, const char **at, bool *is_own, struct error *error)
{
    const char *start = *at + strlen("%q{");
    const char *end = strchr(start, '}');
    if (!end)
        return error_usage(error, "--output: a %%q{ is not closed");
    char *name = memory_text_part(start, (size_t)(end - start));
    const char *value = getenv(name);
    *is_own = *is_own || tells_tasks_apart(name);
    if (value && *value)
        buffer_add(out, value);
    else
        error_set(error, ERROR_USAGE, "--output: the variable %s is not set", name);
    free(name);
    *at = end + 1;
    return value && *value;
}

/* Fills in the patterns of nsys's own --output. Sets `is_own` where one of them is the task's own.
 */
static bool expand(struct buffer *out, const char *at, bool *is_own, struct error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    while (*at) {
        int letter = *at == '%' ? at[1] : 0;
        if (text_starts_with(at, "%q{")) {
            if (!add_variable(out, &at, is_own, error))
                return false;
        } else if (letter == 'h' || letter == 'p') {
            *is_own = true;
            buffer_add(out, letter == 'h' ? host : short_text_of("%d", getpid()).text);
            at += 2;
        } else {
            buffer_add_bytes(out, at, 1);
            at += letter == '%' ? 2 : 1;
        }
    }
    return true;
}

/* A task makes its folder, as no step of a job's script may have. */
static bool take_name(struct capture_task *task, const char *stem, struct error *error)
{
    set_stem(task, stem);
    char *folder = file_folder(task->capture.export);
    bool valid = false;
    if (!*file_name(stem) || file_is_folder(stem))
        error_set(error, ERROR_USAGE, "--output: '%s' is not a file's name", stem);
    else if (!task->place.variable && !file_is_folder(folder))
        error_set(error, ERROR_FAILED, "there is no folder %s", folder);
    else if (!file_has_suffix(task->capture.export, ".sqlite"))
        error_set(error, ERROR_USAGE, "--output: %s is a link to %s; give another -o", task->path,
                  task->capture.export);
    else
        valid = true;
    free(folder);
    return valid;
}

static bool take_name_in_job(struct capture_task *task, const char *folder, struct error *error)
{
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    if (!length)
        return error_usage(error, "--output: '' is not a folder's name");
    task->job_folder = memory_text_part(folder, length);
    char *stem = memory_format("%s/rank%" PRId64, task->job_folder, task->place.number);
    bool taken = take_name(task, stem, error);
    free(stem);
    return taken;
}

static bool take_chosen_name(struct capture_task *task, const char *chosen, struct error *error)
{
    struct buffer name = {0};
    bool is_own = false;
    bool taken = expand(&name, chosen, &is_own, error);
    char *stem = without_suffix(buffer_text(&name));
    /* A script may have put the rank there itself. */
    is_own = is_own || task->place.count == 1 ||
             !strcmp(file_name(stem), short_text_of("rank%" PRId64, task->place.number).text);
    taken = taken && (is_own ? take_name : take_name_in_job)(task, stem, error);
    free(stem);
    buffer_free(&name);
    return taken;
}

bool capture_task_name(struct capture_task *task, struct error *error)
{
    const char *chosen = request_text(task->request, "output", NULL);
    const struct session *before = task->rounds.session;
    if (chosen)
        return take_chosen_name(task, chosen, error);
    if (task->place.count == 1 || before) {
        take_next_name(task);
        return true;
    }
    const char *job = getenv("SLURM_JOB_ID");
    return take_name_in_job(task, short_text_of("job%s", job ? job : "").text, error);
}

bool capture_task_reserve(struct capture_task *task, struct error *error)
{
    bool is_chosen = !task->number;
    char *folder = file_folder(task->capture.export);
    bool has_folder = file_make_folder(folder, 0777, error);
    free(folder);
    while (has_folder && !capture_reserve(&task->capture, !is_chosen, error)) {
        if (errno == EEXIST && task->place.count > 1 && !task->job_folder && is_chosen)
            return error_hint(error, "each task needs a name of its own, such as rank%%q{%s}",
                              task->place.variable);
        if (is_chosen || errno != EEXIST)
            return false;
        take_next_name(task);
    }
    return has_folder;
}
