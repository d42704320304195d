#include "locate.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "manifest.h"

char *locate_namesake(const char *folder)
{
    if (!file_has_suffix(folder, SESSION_SUFFIX))
        return NULL;
    char *path = memory_text_part(folder, strlen(folder) - strlen(SESSION_SUFFIX));
    if (access(path, F_OK) != 0)
        memory_replace_text(&path, NULL);
    return path;
}

static bool is_profile(const char *path, const json_t *entry, struct identity *identity)
{
    struct stat status;
    int64_t size = 0;
    const char *id = document_get_text(entry, "content_id", NULL);
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return !id ||
           ((!document_get_integer(entry, "bytes", &size) || size == status.st_size) &&
            identity_refresh(identity, path, ERROR_IGNORED) && !strcmp(identity->content, id));
}

/* The first candidate that is the very file, or else another export of its capture. Frees them. */
static char *take_match(vec_text *candidates, const json_t *entry, const struct session *session,
                        struct identity *identity)
{
    char *found = NULL;
    vec_each (path, candidates)
        if (!found && is_profile(*path, entry, identity))
            found = file_full_path(*path);
    vec_each (path, candidates)
        if (!found && *path && manifest_entry_has_capture(entry, session, *path))
            found = file_full_path(*path);
    vec_text_free(candidates);
    return found;
}

/* A copy that travelled with the session comes before the original, which may still be in reach. */
char *locate_profile(const struct session *session, const char *folder, const json_t *entry,
                     struct identity *identity, struct error *error)
{
    const char *absolute = document_get_text(entry, "absolute_path", "");
    const char *relative = document_get_text(entry, "relative_path", "");
    char *full = file_full_path(folder);
    char *parent = file_folder(full);
    char *beside = memory_format("%s/%s", full, relative);
    vec_text candidates = {0};
    vec_push(&candidates, memory_text(beside));
    vec_push(&candidates, locate_namesake(full));
    char *found = take_match(&candidates, entry, session, identity);
    if (!found) {
        if (document_get_text(entry, "content_id", NULL)) {
            file_list_paths(parent, &candidates, ERROR_IGNORED);
            file_list_paths(full, &candidates, ERROR_IGNORED);
        }
        vec_push(&candidates, memory_text(absolute));
        found = take_match(&candidates, entry, session, identity);
    }

    if (!found) {
        char *stranger = file_full_path(
            access(beside, F_OK) == 0 && !file_is_folder(beside) ? beside : absolute);
        struct buffer word = {0};
        buffer_add_shell_word(&word, folder);
        if ((*absolute || *relative) && access(stranger, F_OK) == 0 && !file_is_folder(stranger))
            error_set(error, ERROR_FAILED,
                      "%s is now a different profile from the one that the session %s was made for",
                      stranger, folder);
        else
            error_set(error, ERROR_FAILED, "the profile of the session %s is lost: it was %s",
                      folder, *absolute ? absolute : relative);
        error_set_hint(error, "say where it is: nsyscope PROFILE --session %s", word.at);
        buffer_free(&word);
        free(stranger);
    }
    free(beside);
    free(parent);
    free(full);
    return found;
}

enum occupant { NOBODY, OURSELVES, ANOTHER };

static enum occupant occupant_of(const char *folder, const struct session *session)
{
    if (!folder || !file_is_folder(folder))
        return NOBODY;
    json_t *manifest = manifest_peek(folder);
    enum occupant occupant = manifest_fits(manifest, session) ? OURSELVES : ANOTHER;
    json_decref(manifest);
    return occupant;
}

/* A session in `parent` that lists the profile, and has no other copy of it to belong to. */
static char *find_orphan(const struct session *session, const char *parent)
{
    vec_text paths = {0};
    char *found = NULL;
    file_list_paths(parent, &paths, ERROR_IGNORED);
    vec_each (path, &paths) {
        struct identity identity = session->profiles.at[0].identity;
        if (found || !file_has_suffix(*path, SESSION_SUFFIX))
            continue;
        json_t *manifest = manifest_peek(*path);
        const json_t *entry = manifest_entry(manifest, 0);
        char *own = entry && manifest_fits(manifest, session)
                        ? locate_profile(session, *path, entry, &identity, ERROR_IGNORED)
                        : NULL;
        if (own && file_is_same(own, session->profiles.at[0].path))
            found = memory_text(*path);
        free(own);
        json_decref(manifest);
    }
    vec_text_free(&paths);
    return found;
}

char *locate_usual_folder(const struct session *session)
{
    size_t others = session->profiles.count - 1;
    return memory_format("%s%s" SESSION_SUFFIX, session->profiles.at[0].path,
                         others ? short_text_of("+%zu", others).text : "");
}

void locate_folder(struct session *session)
{
    enum { USUAL, APART, PRIVATE, PLACES };
    const char *first = session->profiles.at[0].path;
    char *parent = file_folder(first);
    char *state = file_user_path(FOLDER_STATE, "");
    char *usual = locate_usual_folder(session);
    int stem = (int)(strlen(usual) - strlen(SESSION_SUFFIX));
    char *places[PLACES] = {
        [USUAL] = usual,
        [APART] = memory_format("%.*s.%.8s" SESSION_SUFFIX, stem, usual, session->id),
        [PRIVATE] =
            state ? memory_format("%s/sessions/%s" SESSION_SUFFIX, state, session->id) : NULL,
    };
    for (size_t i = 0; i < PLACES && !session->folder; i++)
        if (occupant_of(places[i], session) == OURSELVES)
            session->folder = memory_text(places[i]);
    if (session->folder && occupant_of(places[PRIVATE], session) == OURSELVES &&
        strcmp(session->folder, places[PRIVATE]) != 0)
        vec_push(&session->warnings,
                 memory_format("you also have a session of your own for this profile: --session %s",
                               places[PRIVATE]));
    if (!session->folder)
        session->folder = find_orphan(session, parent);
    /* A private session is named after an id that another export of its capture does not have. */
    if (!session->folder && state) {
        char *sessions = file_folder(places[PRIVATE]);
        session->folder = find_orphan(session, sessions);
        free(sessions);
    }
    if (!session->folder) {
        session->is_astray = occupant_of(places[USUAL], session) == ANOTHER;
        memory_replace_text(&session->folder, places[!file_is_writable(parent) ? PRIVATE
                                                     : session->is_astray      ? APART
                                                                               : USUAL]);
    }
    if (session->is_astray)
        vec_push(&session->warnings,
                 memory_format("%s belongs to a different profile of this name, "
                               "and its bookmarks are not used",
                               places[USUAL]));
    for (size_t i = 0; i < PLACES; i++)
        free(places[i]);
    free(state);
    free(parent);
}
