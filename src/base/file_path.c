/* Taking paths apart, ordering them, and the usual places for files. */
#include <strings.h>

#include "base/file.h"
#include "base/number.h"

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

char *file_path_from_here(const char *path)
{
    if (*path == '/')
        return memory_text(path);
    char *here = file_full_path(".");
    char *full = memory_format("%s/%s", here, path);
    free(here);
    return full;
}

bool file_is_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return !strcmp(folder, "/") ||
           (!strncmp(path, folder, length) && (!path[length] || path[length] == '/'));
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

static int natural_order(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void file_sort_naturally(vec_text *paths)
{
    vec_sort(paths, natural_order);
}

const char *file_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : file_is_folder("/tmp") ? "/tmp" : ".";
}

char *file_user_path(enum user_folder which, const char *name)
{
    static const struct {
        const char *variable;
        const char *in_home;
    } folders[] = {
        [FOLDER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [FOLDER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
        [FOLDER_STATE] = {"XDG_STATE_HOME", ".local/state"},
    };
    const char *slash = *name ? "/" : "";
    const char *base = getenv(folders[which].variable);
    if (base && *base == '/')
        return memory_format("%s/nsyscope%s%s", base, slash, name);
    const char *home = getenv("HOME");
    if (!home || !*home)
        return NULL;
    return memory_format("%s/%s/nsyscope%s%s", home, folders[which].in_home, slash, name);
}

char *file_side_path(const char *path, const char *suffix)
{
    char *full = file_full_path(path);
    char *side = memory_format("%s%s", full, suffix);
    free(full);
    return side;
}
