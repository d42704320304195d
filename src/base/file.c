#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <unistr.h>

#include "base/number.h"

static bool system_failed(struct error *error, const char *verb, const char *path)
{
    int cause = errno;
    error_set(error, ERROR_FAILED, "cannot %s %s: %s", verb, path, strerror(cause));
    errno = cause;
    return false;
}

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return system_failed(error, "read", path);
    struct stat status;
    size_t expected = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    char block[4096];
    if (expected && expected <= limit) {
        vec_reserve(content, content->count + expected + 1);
        content->at[content->count] = '\0';
    }
    for (size_t size = 0; expected <= limit && content->count <= limit &&
                          (size = fread(block, 1, sizeof block, stream));)
        buffer_add_bytes(content, block, size);
    bool read = !ferror(stream) || system_failed(error, "read", path);
    fclose(stream);
    if (read && MAX(content->count, expected) > limit) {
        errno = EFBIG;
        return error_failed(error, "%s is larger than the limit of %s", path,
                            number_bytes((int64_t)limit).text);
    }
    return read;
}

static void add_utf16(struct buffer *text, const uint8_t *bytes, size_t size, bool big_endian)
{
    size_t count = size / 2;
    uint16_t *units = memory_zeroed(count, sizeof *units);
    for (size_t i = 0; i < count; i++)
        units[i] = (uint16_t)(bytes[2 * i + !big_endian] << 8 | bytes[2 * i + big_endian]);
    for (size_t i = 0; i < count;) {
        ucs4_t c = 0;
        i += (size_t)u16_mbtouc(&c, units + i, count - i);
        buffer_add_character(text, c);
    }
    free(units);
}

bool file_read_text(const char *path, size_t limit, struct buffer *text, struct error *error)
{
    struct buffer raw = {0};
    bool read = file_read(path, limit, &raw, error);
    const char *bytes = buffer_text(&raw);
    if (read && (!strncmp(bytes, "\xFF\xFE", 2) || !strncmp(bytes, "\xFE\xFF", 2))) {
        add_utf16(text, (const uint8_t *)bytes + 2, raw.count - 2, bytes[0] == '\xFE');
    } else if (read) {
        size_t mark = strncmp(bytes, "\xEF\xBB\xBF", 3) ? 0 : 3;
        buffer_add_bytes(text, bytes + mark, raw.count - mark);
    }
    int cause = errno;
    buffer_free(&raw);
    errno = cause;
    if (read && strlen(buffer_text(text)) != text->count) {
        errno = EILSEQ;
        return error_failed(error, "%s is not a text file: it holds a NUL byte", path);
    }
    return read;
}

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
        system_failed(error, "write", path);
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

static void sync_folder_of(const char *path)
{
    char *folder = file_folder(path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor); /* some network file systems refuse, and have no need of it */
        close(descriptor);
    }
    free(folder);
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
        sync_folder_of(draft->path);
    }
    if (!written)
        system_failed(error, "write", draft->path);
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

bool file_remove(const char *path, struct error *error)
{
    if (unlink(path) != 0)
        return system_failed(error, "remove", path);
    sync_folder_of(path);
    return true;
}

bool file_make_folder(const char *path, mode_t mode, struct error *error)
{
    char *partial = memory_format("%s/", path);
    bool made = true;
    for (char *slash = partial; made && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (file_is_folder(partial))
            continue;
        if (mkdir(partial, mode) == 0)
            sync_folder_of(partial);
        else if (errno != EEXIST || !file_is_folder(partial))
            made = system_failed(error, "create the folder", partial);
    }
    free(partial);
    return made;
}

static int natural_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void file_sort_naturally(vec_text *paths)
{
    vec_sort(paths, natural_order);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void file_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool list_names(const char *folder, bool all, vec_text *names, struct error *error)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return system_failed(error, "list", folder);
    for (const struct dirent *entry = NULL; (entry = readdir(entries));)
        if (all ? strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0
                : entry->d_name[0] != '.')
            vec_push(names, memory_text(entry->d_name));
    closedir(entries);
    file_sort_naturally(names);
    return true;
}

bool file_list(const char *folder, vec_text *names, struct error *error)
{
    return list_names(folder, false, names, error);
}

bool file_list_all(const char *folder, vec_text *names, struct error *error)
{
    return list_names(folder, true, names, error);
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_writable(const char *path)
{
    struct stat status;
    return access(path, W_OK) == 0 && stat(path, &status) == 0 && (status.st_mode & 0222);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) && !strcasecmp(path + length - strlen(suffix), suffix);
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *file_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? memory_text_part(path, (size_t)MAX(slash - path, 1)) : memory_text(".");
}

const char *file_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : file_is_folder("/tmp") ? "/tmp" : ".";
}

char *file_user_folder(enum user_folder which)
{
    static const struct {
        const char *variable;
        const char *in_home;
    } folders[] = {
        [FOLDER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [FOLDER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
        [FOLDER_STATE] = {"XDG_STATE_HOME", ".local/state"},
    };
    const char *base = getenv(folders[which].variable);
    if (base && *base == '/')
        return memory_format("%s/nsyscope", base);
    const char *home = getenv("HOME");
    return home && *home ? memory_format("%s/%s/nsyscope", home, folders[which].in_home) : NULL;
}

bool file_copy(const char *from, const char *to, mode_t mode, struct error *error)
{
    FILE *source = fopen(from, "rbe");
    struct draft draft = {0};
    if (!source)
        return error_failed(error, "cannot read %s: %s", from, strerror(errno));
    bool copied = draft_open(&draft, to, mode, error);
    char block[1 << 16];
    for (size_t size = 0; copied && (size = fread(block, 1, sizeof block, source)) &&
                          fwrite(block, 1, size, draft.stream) == size;)
        continue;
    copied =
        copied &&
        (!ferror(source) || error_failed(error, "cannot read %s: %s", from, strerror(errno))) &&
        draft_commit(&draft, error);
    draft_discard(&draft);
    fclose(source);
    return copied;
}

bool file_can_make_in(const char *folder)
{
    char *path = memory_text(folder);
    while (access(path, F_OK) != 0 && strcmp(path, ".") != 0 && strcmp(path, "/") != 0) {
        char *parent = file_folder(path);
        free(path);
        path = parent;
    }
    bool can = file_is_folder(path) && file_is_writable(path);
    free(path);
    return can;
}

char *file_full_path(const char *path)
{
    char *full = realpath(path, NULL);
    if (full)
        return full;
    char *parent = file_folder(path);
    char *real = realpath(parent, NULL);
    full = real ? memory_format("%s/%s", strcmp(real, "/") ? real : "", file_name(path))
                : memory_text(path);
    free(real);
    free(parent);
    return full;
}

char *file_relative_path(const char *folder, const char *target)
{
    char *from = memory_format("%s/", folder);
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == target[i]; i++)
        common = from[i] == '/' ? i + 1 : common;
    struct buffer path = {0};
    for (const char *c = from + common; *c; c++)
        if (*c == '/')
            buffer_add(&path, "../");
    buffer_add(&path, target + common);
    free(from);
    return buffer_take(&path);
}
