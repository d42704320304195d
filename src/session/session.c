/* Opening a session: its profiles, their id and its folder. */
#include <unistd.h>

#include "base/file.h"
#include "locate.h"
#include "manifest.h"

bool session_is_folder(const char *path)
{
    char *full = file_full_path(path);
    bool is_session = file_is_folder(path) &&
                      (file_is_in(path, MANIFEST_FILE) || file_has_suffix(full, SESSION_SUFFIX));
    free(full);
    return is_session;
}

static char *without_last_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return memory_text_part(path, length);
}

static bool find_profiles(struct session *session, vec_text *paths, struct error *error)
{
    const char *folder = session->folder;
    json_t *manifest = NULL;
    enum document_status status = manifest_read(folder, &manifest, error);
    const json_t *entries = json_object_get(manifest, "profiles");
    bool found = true;
    size_t gone = 0;
    for (size_t i = 0; found && i < json_array_size(entries); i++) {
        const char *absolute = document_get_text(json_array_get(entries, i), "absolute_path", "");
        vec_push(&session->profiles, (struct session_profile){0});
        char *path = locate_profile(session, folder, json_array_get(entries, i),
                                    &vec_last(&session->profiles)->identity, error);
        /* A job opens without a rank that is gone, but never with another file in its place. */
        found =
            path || (++gone < json_array_size(entries) && *absolute && access(absolute, F_OK) != 0);
        if (found)
            vec_push(paths, path ? path : memory_text(absolute));
    }
    char *namesake = found && !paths->count ? locate_namesake(folder) : NULL;
    if (namesake) {
        vec_push(paths, namesake);
    } else if (found && !paths->count) {
        if (status == DOCUMENT_READ || status == DOCUMENT_MISSING)
            error_set(error, ERROR_FAILED, "the session %s does not say which profile it is for",
                      folder);
        found = error_hint(error, "name the profile: nsyscope PROFILE --session DIR");
    }
    json_decref(manifest);
    return found;
}

/* A rank that is gone is taken to be the one that the session was made with. */
static void recall_lost(struct session *session)
{
    char *usual = locate_usual_folder(session);
    json_t *manifest = manifest_peek(session->folder ? session->folder : usual);
    for (size_t i = 0; i < session->profiles.count; i++)
        if (session->profiles.at[i].is_lost)
            snprintf(session->profiles.at[i].id, ID_TEXT_SIZE, "%s",
                     document_get_text(manifest_entry(manifest, i), "content_id", ""));
    json_decref(manifest);
    free(usual);
}

static bool identify_profiles(struct session *session, const vec_text *paths, struct error *error)
{
    size_t lost = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (i == session->profiles.count)
            vec_push(&session->profiles, (struct session_profile){0});
        struct session_profile *profile = &session->profiles.at[i];
        profile->path = memory_text(paths->at[i]);
        profile->is_lost = !identity_refresh(&profile->identity, profile->path, error);
        if (profile->is_lost)
            profile->identity = (struct identity){0};
        memcpy(profile->id, profile->identity.content, sizeof profile->id);
        lost += profile->is_lost;
    }
    if (lost == paths->count)
        return false;
    if (lost)
        recall_lost(session);
    session_derive_id(session);
    return true;
}

bool session_open(struct session *session, vec_text *paths, const char *folder,
                  capture_identifier *identify_capture, struct error *error)
{
    *session = (struct session){.identify_capture = identify_capture};
    if (paths->count == 1 && session_is_folder(paths->at[0])) {
        if (folder && !file_is_same(folder, paths->at[0]))
            return error_usage(error, "%s is a session, and --session names another", paths->at[0]);
        session->folder = without_last_slashes(paths->at[0]);
        vec_text_free(paths);
    } else if (folder) {
        session->folder = without_last_slashes(folder);
    }
    if (session->folder && access(session->folder, F_OK) == 0 && !file_is_folder(session->folder))
        return error_failed(error, "the session %s is not a folder", session->folder);
    if (!paths->count && !session->folder)
        return error_usage(error, "no profile was given");
    file_sort_naturally(paths);
    if (!paths->count && !find_profiles(session, paths, error)) {
        error->cause = CAUSE_LOST_PROFILE;
        return false;
    }
    if (!identify_profiles(session, paths, error))
        return false;
    if (!session->folder)
        locate_folder(session);
    return !session->folder || manifest_take(session, error);
}

void session_close(struct session *session)
{
    vec_each (profile, &session->profiles)
        free(profile->path);
    vec_free(&session->profiles);
    vec_text_free(&session->warnings);
    free(session->folder);
    free(session->marker);
    *session = (struct session){0};
}

bool session_find_profiles(const struct session *session, const json_t *document, vec_text *paths,
                           struct error *error)
{
    document_each (entry, json_object_get(document, "profiles")) {
        char *path = locate_profile(session, session->folder, entry, &(struct identity){0}, error);
        if (!path) {
            error_set(error, ERROR_FAILED,
                      "the run after is lost or has been written over: it was %s",
                      document_get_text(entry, "absolute_path", "not recorded"));
            return error_hint(error, "name it: nsyscope diff BEFORE AFTER");
        }
        vec_push(paths, path);
    }
    return paths->count ||
           error_failed(error, "the session does not say which profile the run after is");
}
