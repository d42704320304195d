/* Files that appear whole or not at all. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "file_system.h"

/* The name is unique across the hosts that share a folder, and hidden from file_list(). */
static int create_temporary(struct draft *draft, mode_t mode)
{
    char *folder = file_folder(draft->path);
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

bool draft_open(struct draft *draft, const char *path, mode_t mode, struct error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    bool special = exists && !S_ISREG(old.st_mode);
    /* Write through a symbolic link, as an editor does. */
    *draft = (struct draft){.path = exists && !special ? realpath(path, NULL) : NULL};
    if (!draft->path)
        draft->path = memory_text(path);

    int descriptor = special ? open(path, O_WRONLY | O_CLOEXEC) : create_temporary(draft, mode);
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
                   (!draft->temporary || fsync(fileno(draft->stream)) == 0);
    if (written) {
        written = fclose(draft->stream) == 0;
        draft->stream = NULL;
    }
    if (written && draft->temporary && (written = put_in_place(draft))) {
        memory_replace_text(&draft->temporary, NULL);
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

static bool write_whole(const char *path, const char *content, size_t size, bool is_exclusive,
                        struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, path, 0666, error))
        return false;
    draft.is_exclusive = is_exclusive;
    fwrite(content, 1, size, draft.stream);
    return draft_commit(&draft, error);
}

bool file_write(const char *path, const char *content, size_t size, struct error *error)
{
    return write_whole(path, content, size, false, error);
}

bool file_create(const char *path, const char *content, size_t size, struct error *error)
{
    return write_whole(path, content, size, true, error);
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
