#include "manifest.h"

#include <errno.h>

#include "base/file.h"
#include "documents.h"

enum document_status manifest_read(const char *folder, json_t **manifest, struct error *error)
{
    char *path = memory_format("%s/" MANIFEST_FILE, folder);
    enum document_status status = document_read(path, SESSION_VERSION, manifest, error);
    free(path);
    return status;
}

bool manifest_names_others(const json_t *manifest, const struct session *session)
{
    const json_t *entries = json_object_get(manifest, "profiles");
    bool others = json_array_size(entries) && json_array_size(entries) != session->profiles.count;
    for (size_t i = 0; !others && i < json_array_size(entries); i++) {
        const char *own = session->profiles.at[i].identity.content;
        others = strcmp(document_get_text(json_array_get(entries, i), "content_id", own), own) != 0;
    }
    return others;
}

/* Returns whether that changed the session's. */
static bool take_marker(struct session *session, const json_t *manifest)
{
    const char *marker = document_get_text(manifest, "marker", NULL);
    bool is_regex = json_is_true(json_object_get(manifest, "marker_is_regex"));
    bool changed = strcmp(marker ? marker : "", session->marker ? session->marker : "") != 0 ||
                   is_regex != session->marker_is_regex;
    memory_replace_text(&session->marker, marker);
    session->marker_is_regex = is_regex;
    return changed;
}

bool manifest_take(struct session *session, struct error *error)
{
    json_t *manifest = NULL;
    struct error problem;
    enum document_status status = manifest_read(session->folder, &manifest, &problem);
    session_warn_of(&session->warnings, status, &problem);
    session->is_newer = status == DOCUMENT_NEWER;
    take_marker(session, manifest);
    bool is_ours = !manifest_names_others(manifest, session);
    if (!is_ours) {
        error_set(error, ERROR_FAILED, "the session %s was made for a different profile than %s",
                  session->folder, session->profiles.at[0].path);
        error_set_hint(error, "its own was %s; give another --session for this one",
                       document_get_text(json_array_get(json_object_get(manifest, "profiles"), 0),
                                         "absolute_path", "not recorded"));
    }
    json_decref(manifest);
    return is_ours;
}

bool session_refresh_marker(struct session *session)
{
    json_t *manifest = NULL;
    struct error ignored;
    if (!session->folder || manifest_read(session->folder, &manifest, &ignored) != DOCUMENT_READ ||
        manifest_names_others(manifest, session)) {
        json_decref(manifest);
        return false;
    }
    bool changed = take_marker(session, manifest);
    json_decref(manifest);
    return changed;
}

void session_record_profiles(const struct session *session, const struct session *of,
                             json_t *document)
{
    char *folder = file_full_path(session->folder);
    if (!json_is_array(json_object_get(document, "profiles")))
        json_object_set_new(document, "profiles", json_array());
    json_t *entries = json_object_get(document, "profiles");
    for (size_t i = 0; i < of->profiles.count; i++) {
        const struct session_profile *profile = &of->profiles.at[i];
        char *absolute = file_full_path(profile->path);
        char *relative = file_relative_path(folder, absolute);
        if (i == json_array_size(entries))
            json_array_append_new(entries, json_object());
        if (!profile->is_lost || !json_object_size(json_array_get(entries, i)))
            json_object_update_new(json_array_get(entries, i),
                                   json_pack("{sssIsoso}", "content_id", profile->identity.content,
                                             "bytes", (json_int_t)profile->identity.size,
                                             "relative_path", document_text(relative),
                                             "absolute_path", document_text(absolute)));
        free(relative);
        free(absolute);
    }
    free(folder);
}

/* Returns whether that changed the manifest. */
static bool record_profiles(const struct session *session, json_t *manifest)
{
    json_t *before = json_deep_copy(manifest);
    session_record_profiles(session, session, manifest);
    bool changed = !json_equal(before, manifest);
    json_decref(before);
    return changed;
}

static bool check_writable(const struct session *session, struct error *error)
{
    if (!session->folder)
        return error_failed(error, "there is nowhere to keep a session: the profile's folder is "
                                   "read-only, and HOME is not set; give --session DIR");
    if (session->is_newer)
        return error_failed(
            error, "the session %s was written by a newer nsyscope, so this one only reads it",
            session->folder);
    if (!file_is_folder(session->folder) || file_is_writable(session->folder))
        return true;
    error_set(error, ERROR_FAILED, "the session %s is read-only", session->folder);
    return error_hint(
        error,
        "its owner can share it with chmod -R g+w, or give --session DIR for one of your own");
}

/* `marker` is what to set, or NULL to change only what has moved. */
static bool manifest_write(const struct session *session, const json_t *marker, struct error *error)
{
    bool is_new = session->folder && !file_is_folder(session->folder);
    if (!check_writable(session, error) || !file_make_folder(session->folder, 0777, error) ||
        (is_new && !session_limit_readers(session, session->folder, error)))
        return false;
    char *path = memory_format("%s/" MANIFEST_FILE, session->folder);
    json_t *manifest = NULL;
    enum document_status status = document_read(path, SESSION_VERSION, &manifest, error);
    if (status == DOCUMENT_MISSING) {
        manifest = json_pack("{si}", "version", SESSION_VERSION);
        record_profiles(session, manifest);
        bool created = document_create(path, manifest, error);
        bool lost_race = !created && errno == EEXIST;
        json_decref(manifest);
        manifest = NULL;
        if (created || lost_race)
            status = document_read(path, SESSION_VERSION, &manifest, error);
    }

    bool written = status == DOCUMENT_READ || (status == DOCUMENT_DAMAGED && !marker);
    if (status == DOCUMENT_READ && manifest_names_others(manifest, session)) {
        written = error_failed(error, "the session %s now belongs to a different profile",
                               session->folder);
    } else if (status == DOCUMENT_READ && (record_profiles(session, manifest) || marker)) {
        document_overlay(manifest, marker);
        written = document_write(path, manifest, error);
    }
    json_decref(manifest);
    free(path);
    return written;
}

bool session_prepare(const struct session *session, struct error *error)
{
    return manifest_write(session, NULL, error);
}

bool session_set_marker(struct session *session, const char *marker, bool regex,
                        struct error *error)
{
    json_t *keys =
        json_pack("{sosb}", "marker", document_text(marker), "marker_is_regex", marker && regex);
    bool written = manifest_write(session, keys, error);
    json_decref(keys);
    if (written) {
        memory_replace_text(&session->marker, marker);
        session->marker_is_regex = marker && regex;
    }
    return written;
}
