#include "base/leftovers.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"

struct leftover {
    char *path;  /* or NULL */
    pid_t group; /* or 0 */
};

/* These are global because the thread that ends the program is handed no context. */
static VEC(struct leftover) leftovers;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void add(struct leftover leftover)
{
    pthread_mutex_lock(&lock);
    vec_push(&leftovers, leftover);
    pthread_mutex_unlock(&lock);
}

static void drop(const char *path, pid_t group)
{
    pthread_mutex_lock(&lock);
    vec_each (each, &leftovers) {
        if (path ? each->path && !strcmp(each->path, path) : each->group == group) {
            free(each->path);
            *each = leftovers.at[--leftovers.count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void leftovers_add_path(const char *path)
{
    add((struct leftover){.path = memory_text(path)});
}

void leftovers_remove_path(const char *path)
{
    file_remove_tree(path);
    drop(path, 0);
}

void leftovers_add_group(pid_t process_group)
{
    add((struct leftover){.group = process_group});
}

void leftovers_drop_group(pid_t process_group)
{
    drop(NULL, process_group);
}

/* A draft is open for as long as it exists, under the name .NAME.PID-NUMBER.tmp. */
static void remove_drafts(void)
{
    char *own = memory_format(".%d-", (int)getpid());
    vec_text descriptors = {0};
    file_list_paths("/proc/self/fd", &descriptors, ERROR_IGNORED);
    vec_each (descriptor, &descriptors) {
        char path[PATH_MAX] = "";
        if (readlink(*descriptor, path, sizeof path - 1) > 0 && *file_name(path) == '.' &&
            strstr(file_name(path), own) && file_has_suffix(path, ".tmp"))
            unlink(path);
    }
    vec_text_free(&descriptors);
    free(own);
}

void leftovers_clear(void)
{
    /* The lock is kept, so that a thread which adds another waits for the end. */
    pthread_mutex_lock(&lock);
    vec_each (each, &leftovers)
        if (each->group)
            kill(-each->group, SIGKILL);
    vec_each (each, &leftovers)
        if (each->path)
            file_remove_tree(each->path);
    remove_drafts();
}
