/* Folders and their entries: asking about them, making, listing and removing them. */
#include "file_system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_failed(struct error *error, const char *verb, const char *path)
{
    int cause = errno;
    error_set(error, ERROR_FAILED, "cannot %s %s: %s", verb, path, strerror(cause));
    error->cause = cause == ENOENT ? CAUSE_NOT_FOUND : CAUSE_NONE;
    errno = cause;
    return false;
}

void file_sync_folder_of(const char *path)
{
    char *folder = file_folder(path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor); /* some network file systems refuse, and have no need of it */
        close(descriptor);
    }
    free(folder);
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
            file_sync_folder_of(partial);
        else if (errno != EEXIST || !file_is_folder(partial))
            made = file_failed(error, "create the folder", partial);
    }
    free(partial);
    return made;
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
        return file_failed(error, "list", folder);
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

bool file_list_paths(const char *folder, vec_text *paths, struct error *error)
{
    vec_text names = {0};
    bool listed = file_list(folder, &names, error);
    vec_each (name, &names)
        vec_push(paths, memory_format("%s/%s", folder, *name));
    vec_text_free(&names);
    return listed;
}

bool file_list_all(const char *folder, vec_text *names, struct error *error)
{
    return list_names(folder, true, names, error);
}

bool file_is_in(const char *folder, const char *name)
{
    char *path = memory_format("%s/%s", folder, name);
    bool is_there = access(path, F_OK) == 0;
    free(path);
    return is_there;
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

/* Who, apart from its owner, can get at a file. */
struct readers {
    bool is_anyone;
    bool is_group;
    gid_t group;
};

/* A folder that holds both `model` and `path` protects both alike, and so does not count. */
static struct readers readers_of(const char *model, const char *path)
{
    struct readers readers = {.is_anyone = true, .is_group = true};
    char *target = file_full_path(path);
    char *at = file_full_path(model);
    struct stat status;
    while (!file_is_under(target, at) && stat(at, &status) == 0) {
        mode_t given = status.st_mode & (S_ISDIR(status.st_mode) ? 0111 : 0444);
        if (!(given & S_IRWXO)) {
            readers.is_group = readers.is_group && (given & S_IRWXG) &&
                               (readers.is_anyone || readers.group == status.st_gid);
            readers.is_anyone = false;
            readers.group = status.st_gid;
        }
        char *folder = file_folder(at);
        free(at);
        at = folder;
    }
    free(at);
    free(target);
    return readers;
}

bool file_limit_readers(const char *path, const char *model, struct error *error)
{
    struct stat own;
    struct readers readers = readers_of(model, path);
    if (readers.is_anyone || stat(path, &own) != 0 || own.st_uid != geteuid())
        return true;
    bool keeps_group = readers.is_group &&
                       (own.st_gid == readers.group || chown(path, (uid_t)-1, readers.group) == 0);
    mode_t mode = own.st_mode & 07777 & ~(mode_t)(S_IRWXO | (keeps_group ? 0 : S_IRWXG));
    return mode == (own.st_mode & 07777) || chmod(path, mode) == 0 ||
           file_failed(error, "protect", path);
}
