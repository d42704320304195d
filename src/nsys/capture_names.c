/*
 * Whose a capture's name is. Creating the log with O_EXCL takes a new name, which is atomic on NFS
 * too. A lock on the log tells a capture that is running from one that failed or was killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "capture_files.h"

char *capture_path(const char *export, const char *suffix)
{
    return memory_format("%.*s%s", (int)(strlen(export) - strlen(".sqlite")), export, suffix);
}

static bool exists(const char *export, const char *suffix)
{
    char *path = capture_path(export, suffix);
    struct stat status;
    bool is_there = lstat(path, &status) == 0;
    free(path);
    return is_there;
}

void capture_list(const char *export, const char *suffix, vec_text *paths)
{
    char *folder = file_folder(export);
    char *start = capture_path(file_name(export), ".");
    vec_text names = {0};
    if (exists(export, suffix))
        vec_push(paths, capture_path(export, suffix));
    file_list_all(folder, &names, ERROR_IGNORED);
    vec_each (name, &names) {
        if (!text_starts_with(*name, start))
            continue;
        const char *number = *name + strlen(start);
        size_t digits = strspn(number, "0123456789");
        /* One with a log of its own is the capture -o NAME.1. */
        char *log = memory_format(".%.*s" CAPTURE_LOG, (int)digits, number);
        if (digits && !strcmp(number + digits, suffix) && !exists(export, log))
            vec_push(paths, capture_path(export, number - 1));
        free(log);
    }
    vec_text_free(&names);
    free(start);
    free(folder);
}

/* The checks below return 0, or else the errno that capture_reserve() fails with. */
static int name_is_taken(struct error *error, const char *path, const char *reason)
{
    error_set(error, ERROR_USAGE, "%s %s; give another -o", path, reason);
    return EEXIST;
}

static int check_no_profile(const char *export, struct error *error)
{
    static const char reason[] = "is there already, and nsyscope never writes over a profile";
    if (exists(export, ".sqlite"))
        return name_is_taken(error, export, reason);
    vec_text paths = {0};
    capture_list(export, CAPTURE_REPORT, &paths);
    capture_list(export, CAPTURE_OLD_REPORT, &paths);
    capture_list(export, CAPTURE_STREAM, &paths);
    int cause = paths.count ? name_is_taken(error, paths.at[0], reason) : 0;
    vec_text_free(&paths);
    return cause;
}

bool capture_name_is_used(const char *export)
{
    return exists(export, CAPTURE_LOG) || exists(export, ".sqlite.nsyscope") ||
           check_no_profile(export, ERROR_IGNORED) != 0;
}

static int lock_log(int log, const char *path, bool is_new, struct error *error)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat status;
    if (fstat(log, &status) != 0 || (!is_new && status.st_uid != geteuid()))
        return name_is_taken(error, path, "is the log of somebody else's capture");
    if (fcntl(log, F_SETLK, &whole) == 0)
        return 0;
    if (errno == EACCES || errno == EAGAIN)
        return name_is_taken(error, path, "is the log of a capture that is still running");
    /* The file system has no locks. */
    return is_new ? 0 : name_is_taken(error, path, "may be the log of a capture that is running");
}

/* The log holds whatever the program prints, so it is for its owner alone. */
static int open_log(struct capture *capture, const char *path, bool must_be_new,
                    struct error *error)
{
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int log = open(path, flags | O_CREAT | O_EXCL, 0600);
    bool is_new = log >= 0;
    if (!is_new && errno == EEXIST && !must_be_new)
        log = open(path, flags);
    if (log < 0) {
        file_failed(error, "write", path);
        return errno;
    }
    int cause = lock_log(log, path, is_new, error);
    if (!cause) {
        fchmod(log, 0600);
        /* A capture of that name may have finished since the first look. */
        cause = check_no_profile(capture->export, error);
    }
    if (cause)
        close(log);
    else if (!(capture->log = fdopen(log, "a")))
        memory_exhausted();
    return cause;
}

bool capture_reserve(struct capture *capture, bool must_be_new, struct error *error)
{
    char *path = capture_path(capture->export, CAPTURE_LOG);
    int cause = check_no_profile(capture->export, error);
    if (!cause)
        cause = open_log(capture, path, must_be_new, error);
    free(path);
    errno = cause;
    return !cause;
}
