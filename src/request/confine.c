#include "request/confine.h"

#include <sys/stat.h>

#include "base/file.h"

/* What does not exist yet is judged by the nearest folder above it that does. */
static bool leads_into(const char *root, const char *path)
{
    char *part = memory_text(path);
    char *real = NULL;
    struct stat status;
    while (!(real = realpath(part, NULL)) && lstat(part, &status) != 0 &&
           strcmp(file_name(part), "..") != 0) {
        char *above = file_folder(part);
        bool is_top = !strcmp(above, part);
        free(part);
        part = above;
        if (is_top)
            break;
    }
    bool does = real && file_is_under(real, root);
    free(real);
    free(part);
    return does;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static bool check_tree(const char *root, const char *path, int depth, struct error *error)
{
    vec_text inner = {0};
    if (!leads_into(root, path))
        return error_usage(error, "%s is outside the root, %s", path, root);
    bool is_inside = true;
    if (depth && file_is_folder(path))
        file_list_paths(path, &inner, ERROR_IGNORED);
    vec_each (each, &inner)
        is_inside = is_inside && check_tree(root, *each, depth - 1, error);
    vec_text_free(&inner);
    return is_inside;
}

bool confine_path(const struct workspace *workspace, const char *path, int depth,
                  struct error *error)
{
    return !workspace->root || check_tree(workspace->root, path, depth, error);
}

bool confine_session(const struct workspace *workspace, const struct session *session,
                     struct error *error)
{
    if (!workspace->root)
        return true;
    vec_each (profile, &session->profiles)
        if (!confine_path(workspace, profile->path, 0, error))
            return false;
    /* A profile in a folder that cannot be written has its session in the user's own. */
    char *state = file_user_path(FOLDER_STATE, "");
    bool is_inside = !session->folder ||
                     (state && !workspace->session_flag && file_is_under(session->folder, state)) ||
                     check_tree(workspace->root, session->folder, 2, error);
    free(state);
    return is_inside;
}
