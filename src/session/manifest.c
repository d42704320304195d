#include "manifest.h"

#include "base/file.h"
#include "documents.h"

enum document_status manifest_read(const char *folder, json_t **manifest, struct error *error)
{
    char *path = memory_format("%s/" MANIFEST_FILE, folder);
    enum document_status status = document_read(path, SESSION_VERSION, manifest, error);
    free(path);
    return status;
}

json_t *manifest_peek(const char *folder)
{
    json_t *manifest = NULL;
    manifest_read(folder, &manifest, ERROR_IGNORED);
    return manifest;
}

bool manifest_entry_has_capture(const json_t *entry, const struct session *session,
                                const char *path)
{
    char id[ID_TEXT_SIZE];
    const char *recorded = document_get_text(entry, "capture_id", NULL);
    return recorded && session->identify_capture(path, id) && !strcmp(id, recorded);
}

static bool lists_profiles(const json_t *manifest, const struct session *session, bool by_capture)
{
    const json_t *entries = json_object_get(manifest, "profiles");
    if (json_array_size(entries) && json_array_size(entries) != session->profiles.count)
        return false;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const struct session_profile *profile = &session->profiles.at[i];
        if (strcmp(document_get_text(entry, "content_id", profile->id), profile->id) != 0 &&
            !(by_capture && manifest_entry_has_capture(entry, session, profile->path)))
            return false;
    }
    return true;
}

bool manifest_fits(const json_t *manifest, const struct session *session)
{
    return lists_profiles(manifest, session, true);
}

/* An open session has the ids of its manifest, so any other ids are those of a new owner. */
static bool has_new_owner(const json_t *manifest, const struct session *session)
{
    return !lists_profiles(manifest, session, false);
}

void session_derive_id(struct session *session)
{
    struct buffer ids = {0};
    vec_each (profile, &session->profiles)
        buffer_add(&ids, profile->id);
    if (session->profiles.count == 1)
        snprintf(session->id, sizeof session->id, "%s", buffer_text(&ids));
    else
        identity_of_bytes(session->id, ids.at, ids.count);
    buffer_free(&ids);
}

/* Each stored document has the id that the session was made with, so that id never changes. */
static void take_ids(struct session *session, const json_t *manifest)
{
    for (size_t i = 0; i < session->profiles.count; i++) {
        const char *id = document_get_text(manifest_entry(manifest, i), "content_id", NULL);
        if (id)
            snprintf(session->profiles.at[i].id, ID_TEXT_SIZE, "%s", id);
    }
    session_derive_id(session);
}

/* Returns whether the session's marker has changed. */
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
    bool is_ours = manifest_fits(manifest, session);
    if (is_ours) {
        take_ids(session, manifest);
        session->is_anonymous = json_is_true(json_object_get(manifest, "anonymous"));
    } else {
        error_set(error, ERROR_FAILED, "the session %s was made for a different profile than %s",
                  session->folder, session->profiles.at[0].path);
        error_set_hint(
            error, "its own was %s; give another --session for this one",
            document_get_text(manifest_entry(manifest, 0), "absolute_path", "not recorded"));
    }
    json_decref(manifest);
    return is_ours;
}

bool session_refresh_marker(struct session *session)
{
    json_t *manifest = NULL;
    bool is_ours = session->folder &&
                   manifest_read(session->folder, &manifest, ERROR_IGNORED) == DOCUMENT_READ &&
                   !has_new_owner(manifest, session);
    bool changed = is_ours && take_marker(session, manifest);
    json_decref(manifest);
    return changed;
}

static void record_profile(json_t *entry, const struct session *session, const struct session *of,
                           const struct session_profile *profile)
{
    char capture_id[ID_TEXT_SIZE];
    char *folder = file_full_path(session->folder);
    char *absolute = file_full_path(profile->path);
    char *relative = file_relative_path(folder, absolute);
    if (strcmp(document_get_text(entry, "content_id", ""), profile->id) != 0)
        json_object_del(entry, "capture_id");
    json_object_set_new(entry, "content_id", json_string(profile->id));
    if (!json_object_get(entry, "bytes") || !strcmp(profile->id, profile->identity.content))
        json_object_set_new(entry, "bytes", json_integer(profile->identity.size));
    /* A file that was written over since it was opened is another capture. */
    if (!json_object_get(entry, "capture_id") && of->identify_capture(profile->path, capture_id) &&
        identity_check(&profile->identity, profile->path, ERROR_IGNORED))
        json_object_set_new(entry, "capture_id", json_string(capture_id));
    json_object_set_new(entry, "relative_path", document_text(relative));
    if (!session->is_anonymous)
        json_object_set_new(entry, "absolute_path", document_text(absolute));
    free(relative);
    free(absolute);
    free(folder);
}

void session_record_profiles(const struct session *session, const struct session *of,
                             json_t *document)
{
    if (!json_is_array(json_object_get(document, "profiles")))
        json_object_set_new(document, "profiles", json_array());
    json_t *entries = json_object_get(document, "profiles");
    for (size_t i = 0; i < of->profiles.count; i++) {
        if (i == json_array_size(entries))
            json_array_append_new(entries, json_object());
        json_t *entry = json_array_get(entries, i);
        if (!of->profiles.at[i].is_lost || !json_object_size(entry))
            record_profile(entry, session, of, &of->profiles.at[i]);
    }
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

/*
 * Sets `*changed` to what the manifest should become, or to NULL where it is up to date. `marker`
 * has the keys to set, or is NULL to record only what has moved.
 */
static bool plan_change(const struct session *session, const json_t *marker, json_t **changed,
                        struct error *error)
{
    json_t *stored = NULL;
    enum document_status status = manifest_read(session->folder, &stored, error);
    bool is_sound = status == DOCUMENT_READ || status == DOCUMENT_MISSING;
    *changed = NULL;
    if (is_sound && has_new_owner(stored, session))
        is_sound = error_failed(error, "the session %s now belongs to a different profile",
                                session->folder);
    if (is_sound) {
        json_t *manifest =
            stored ? json_deep_copy(stored) : json_pack("{si}", "version", SESSION_VERSION);
        if (!stored && session->is_anonymous)
            json_object_set_new(manifest, "anonymous", json_true());
        session_record_profiles(session, session, manifest);
        document_overlay(manifest, marker);
        if (marker || !json_equal(stored, manifest))
            *changed = json_incref(manifest);
        json_decref(manifest);
    }
    json_decref(stored);
    /* A damaged manifest is left as it is. Only setting a marker needs a sound one. */
    return is_sound || (status == DOCUMENT_DAMAGED && !marker);
}

static bool manifest_write(const struct session *session, const json_t *marker, struct error *error)
{
    json_t *changed = NULL;
    if (!check_writable(session, error) || !file_make_folder(session->folder, 0777, error) ||
        !session_limit_readers(session, session->folder, error) ||
        !plan_change(session, marker, &changed, error))
        return false;
    /* Most saves leave the manifest as it is, and so take no lock. */
    if (!changed)
        return true;
    json_decref(changed);
    changed = NULL;
    struct folder_lock lock;
    char *path = memory_format("%s/" MANIFEST_FILE, session->folder);
    bool is_written = folder_lock_take(&lock, session->folder, error) &&
                      plan_change(session, marker, &changed, error) &&
                      (!changed || document_write_locked(&lock, path, changed, false, error));
    folder_lock_release(&lock);
    json_decref(changed);
    free(path);
    return is_written;
}

bool session_prepare(const struct session *session, struct error *error)
{
    return manifest_write(session, NULL, error);
}

bool session_set_marker(struct session *session, const char *marker, bool regex,
                        struct error *error)
{
    if (!strcmp(marker ? marker : "", session->marker ? session->marker : "") &&
        (!marker || regex == session->marker_is_regex))
        return true;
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
