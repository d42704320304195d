#include "base/folder_lock.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/date.h"
#include "file_system.h"

enum { POLL_MICROSECONDS = 5000, MOST_EVICTIONS = 3 };

/* Whoever may write in the folder may remove what a dead holder left. */
static bool make_like(const char *path, const struct stat *folder)
{
    if (mkdir(path, 0700) != 0)
        return false;
    chmod(path, folder->st_mode & 02777);
    return true;
}

/* The name of the holder's folder, to be freed; empty where there is none. */
static char *holder_of(const char *place)
{
    vec_text names = {0};
    file_list_all(place, &names, ERROR_IGNORED);
    char *holder = memory_text(names.count ? names.at[0] : "");
    vec_text_free(&names);
    return holder;
}

static bool wait_and_rename(const char *claim, const char *place, const char *own)
{
    char *known = memory_text("");
    int64_t since_ms = date_steady_ms();
    int evictions = 0;
    bool is_taken = false;
    while (evictions < MOST_EVICTIONS) {
        int cause = rename(claim, place) == 0 ? 0 : errno;
        /* NFS can report failure for a rename that it sent twice. */
        is_taken = !cause || file_is_folder(own);
        errno = cause;
        if (is_taken || (cause != ENOTEMPTY && cause != EEXIST))
            break;
        char *holder = holder_of(place);
        if (strcmp(holder, known) != 0) {
            memory_replace_text(&known, holder);
            since_ms = date_steady_ms();
            evictions = 0;
        } else if (date_steady_ms() - since_ms > LOCK_PATIENCE_MS) {
            char *stale = memory_format("%s/%s", place, holder);
            if (*holder)
                file_remove_tree(stale);
            free(stale);
            evictions++;
        }
        free(holder);
        usleep(POLL_MICROSECONDS);
        errno = EBUSY;
    }
    free(known);
    return is_taken;
}

bool folder_lock_take(struct folder_lock *lock, const char *folder, struct error *error)
{
    struct stat status;
    char *place = memory_format("%s/.lock", folder);
    char *claim = memory_format("%s/.lock-%d-XXXXXX", folder, (int)getpid());
    bool is_claimed = stat(folder, &status) == 0 && mkdtemp(claim);
    char *inner = memory_format("%s/%s", claim, file_name(claim) + 1);
    lock->own = memory_format("%s/%s", place, file_name(inner));
    if (is_claimed)
        chmod(claim, status.st_mode & 02777);
    bool is_taken =
        is_claimed && make_like(inner, &status) && wait_and_rename(claim, place, lock->own);
    if (!is_taken) {
        file_failed(error, "lock", folder);
        if (errno == EBUSY)
            error_set_hint(error, "if nobody is changing it, remove %s", place);
        if (is_claimed)
            file_remove_tree(claim);
        memory_replace_text(&lock->own, NULL);
    }
    free(inner);
    free(claim);
    free(place);
    return is_taken;
}

void folder_lock_release(struct folder_lock *lock)
{
    int cause = errno;
    if (lock->own) {
        char *place = file_folder(lock->own);
        file_remove_tree(lock->own);
        rmdir(place); /* fails where the next holder has moved in */
        free(place);
    }
    memory_replace_text(&lock->own, NULL);
    errno = cause;
}

static bool explain_failure(const struct folder_lock *lock, const char *path, struct error *error)
{
    int cause = errno;
    if (!file_is_folder(lock->own)) {
        error_set(error, ERROR_FAILED,
                  "%s is unchanged: saving took over %d s, and another writer went ahead", path,
                  LOCK_PATIENCE_MS / 1000);
        error_set_hint(error, "try again");
    }
    errno = cause;
    return false;
}

bool folder_lock_write(const struct folder_lock *lock, const char *path, const char *content,
                       bool is_exclusive, struct error *error)
{
    return file_write_via(lock->own, path, content, strlen(content), is_exclusive, error) ||
           explain_failure(lock, path, error);
}

bool folder_lock_remove(const struct folder_lock *lock, const char *path, struct error *error)
{
    char *removed = memory_format("%s/%s", lock->own, file_name(path));
    bool is_removed = rename(path, removed) == 0 || file_failed(error, "remove", path) ||
                      explain_failure(lock, path, error);
    if (is_removed)
        file_sync_folder_of(path);
    free(removed);
    return is_removed;
}
