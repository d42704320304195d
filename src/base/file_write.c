/* Files that appear whole or not at all. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "file_system.h"

/* The name is unique across the hosts that share a folder, and hidden from file_list(). */
static int create_temporary(struct draft *draft, const char *chosen_folder, mode_t mode)
{
    char *folder = chosen_folder ? memory_text(chosen_folder) : file_folder(draft->path);
    int descriptor = -1;
    for (int tries = 0; descriptor < 0 && tries < 100 && (!tries || errno == EEXIST); tries++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        free(draft->temporary);
        draft->temporary = memory_format("%s/.%.64s.%d-%ld.tmp", folder, file_name(draft->path),
                                         (int)getpid(), now.tv_nsec);
        descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    free(folder);
    if (descriptor < 0)
        memory_replace_text(&draft->temporary, NULL);
    return descriptor;
}

/* A descriptor of ours that `path` stands for, as /dev/stdout does; or -1. */
static int descriptor_named(const char *path, const struct stat *status)
{
    enum { MOST_DESCRIPTORS = 256 };
    struct stat own;
    bool may_name = text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/") ||
                    text_starts_with(path, "/proc/");
    for (int descriptor = STDOUT_FILENO; may_name && descriptor < MOST_DESCRIPTORS; descriptor++)
        if (fstat(descriptor, &own) == 0 && own.st_dev == status->st_dev &&
            own.st_ino == status->st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return descriptor;
    return -1;
}

/* What a chain of symbolic links leads to, whether or not that exists. NULL for a loop. */
static char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 };
    char target[PATH_MAX] = "";
    char *at = memory_text(path);
    ssize_t size = 0;
    for (int links = 0; at && (size = readlink(at, target, sizeof target - 1)) > 0; links++) {
        char *folder = file_folder(at);
        target[size] = '\0';
        free(at);
        at = target[0] == '/' ? memory_text(target) : memory_format("%s/%s", folder, target);
        free(folder);
        if (links == MOST_LINKS)
            memory_replace_text(&at, NULL);
    }
    return at;
}

static bool draft_open_in(struct draft *draft, const char *folder, const char *path, mode_t mode,
                          struct error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int shared = exists ? descriptor_named(path, &old) : -1;
    bool special = exists && (shared >= 0 || !S_ISREG(old.st_mode));
    int descriptor = -1;
    *draft = (struct draft){.path = special ? memory_text(path) : follow_links(path)};
    if (shared >= 0)
        descriptor = fcntl(shared, F_DUPFD_CLOEXEC, 0);
    else if (special)
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else if (draft->path)
        descriptor = create_temporary(draft, folder, mode);
    else
        errno = ELOOP;
    if (descriptor < 0) {
        file_failed(error, "write", path);
        draft_discard(draft);
        return false;
    }
    if (exists && !special)
        fchmod(descriptor, old.st_mode & 0777);
    draft->stream = fdopen(descriptor, "w");
    if (!draft->stream)
        memory_exhausted();
    return true;
}

bool draft_open(struct draft *draft, const char *path, mode_t mode, struct error *error)
{
    return draft_open_in(draft, NULL, path, mode, error);
}

static bool put_in_place(const struct draft *draft)
{
    if (!draft->is_exclusive)
        return rename(draft->temporary, draft->path) == 0;
    /* A link is the one way to create a file whole that is exclusive on NFS too. */
    if (link(draft->temporary, draft->path) == 0 || file_is_same(draft->temporary, draft->path)) {
        unlink(draft->temporary);
        return true;
    }
    if (access(draft->path, F_OK) == 0) {
        errno = EEXIST;
        return false;
    }
    return rename(draft->temporary, draft->path) == 0; /* a file system without links */
}

bool draft_commit(struct draft *draft, struct error *error)
{
    bool written = fflush(draft->stream) == 0 && !ferror(draft->stream) &&
                   (!draft->temporary || draft->skips_sync || fsync(fileno(draft->stream)) == 0);
    if (written) {
        written = fclose(draft->stream) == 0;
        draft->stream = NULL;
    }
    if (written && draft->temporary && (written = put_in_place(draft))) {
        memory_replace_text(&draft->temporary, NULL);
        if (!draft->skips_sync)
            file_sync_folder_of(draft->path);
    }
    if (!written)
        file_failed(error, "write", draft->path);
    draft_discard(draft);
    return written;
}

void draft_discard(struct draft *draft)
{
    int cause = errno;
    if (draft->stream)
        fclose(draft->stream);
    if (draft->temporary)
        unlink(draft->temporary);
    free(draft->temporary);
    free(draft->path);
    *draft = (struct draft){0};
    errno = cause;
}

bool file_write_via(const char *folder, const char *path, const char *content, size_t size,
                    bool is_exclusive, struct error *error)
{
    struct draft draft;
    if (!draft_open_in(&draft, folder, path, 0666, error))
        return false;
    draft.is_exclusive = is_exclusive;
    fwrite(content, 1, size, draft.stream);
    return draft_commit(&draft, error);
}

bool file_write(const char *path, const char *content, size_t size, struct error *error)
{
    return file_write_via(NULL, path, content, size, false, error);
}

bool file_copy(const char *from, const char *to, mode_t mode, struct error *error)
{
    FILE *source = fopen(from, "rbe");
    struct draft draft = {0};
    if (!source)
        return file_failed(error, "read", from);
    bool copied = draft_open(&draft, to, mode, error);
    char block[1 << 16];
    for (size_t size = 0; copied && (size = fread(block, 1, sizeof block, source)) &&
                          fwrite(block, 1, size, draft.stream) == size;)
        continue;
    copied = copied && (!ferror(source) || file_failed(error, "read", from)) &&
             draft_commit(&draft, error);
    draft_discard(&draft);
    fclose(source);
    return copied;
}
