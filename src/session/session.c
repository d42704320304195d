#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/date.h"
#include "base/file.h"
#include "base/text.h"
#include "locate.h"

bool session_is_folder(const char *path)
{
    char *manifest = memory_format("%s/session.json", path);
    char *full = file_full_path(path);
    bool is_session = file_is_folder(path) &&
                      (access(manifest, F_OK) == 0 || file_has_suffix(full, SESSION_SUFFIX));
    free(full);
    free(manifest);
    return is_session;
}

static char *without_last_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return memory_text_part(path, length);
}

static bool find_profiles(const char *folder, vec_text *paths, bool *is_lost, struct error *error)
{
    json_t *manifest = NULL;
    enum document_status status = read_manifest(folder, &manifest, error);
    const json_t *entries = json_object_get(manifest, "profiles");
    bool found = true;
    size_t gone = 0;
    for (size_t i = 0; found && i < json_array_size(entries); i++) {
        const char *absolute = document_get_text(json_array_get(entries, i), "absolute_path", "");
        char *path = locate_profile(folder, json_array_get(entries, i), is_lost, error);
        /* A job opens without a rank that is gone, but never with another file in its place. */
        found =
            path || (++gone < json_array_size(entries) && *absolute && access(absolute, F_OK) != 0);
        if (found)
            vec_push(paths, path ? path : memory_text(absolute));
    }
    *is_lost = *is_lost && !found;
    char *namesake = found && !paths->count ? namesake_profile(folder) : NULL;
    if (namesake) {
        vec_push(paths, namesake);
    } else if (found && !paths->count) {
        if (status == DOCUMENT_READ || status == DOCUMENT_MISSING)
            error_set(error, ERROR_FAILED, "the session %s does not say which profile it is for",
                      folder);
        found = error_hint(error, "name the profile: nsyscope PROFILE --session DIR");
        *is_lost = true;
    }
    json_decref(manifest);
    return found;
}

/* A rank that is gone is taken to be the one that the session was made with. */
static void recall_lost(struct session *session)
{
    char *usual = locate_usual_folder(session);
    json_t *manifest = NULL;
    struct error ignored;
    read_manifest(session->folder ? session->folder : usual, &manifest, &ignored);
    vec_each (profile, &session->profiles) {
        const json_t *entry = json_array_get(json_object_get(manifest, "profiles"),
                                             (size_t)(profile - session->profiles.at));
        if (profile->is_lost)
            snprintf(profile->identity.content, sizeof profile->identity.content, "%s",
                     document_get_text(entry, "content_id", ""));
    }
    json_decref(manifest);
    free(usual);
}

static bool identify_profiles(struct session *session, const vec_text *paths, struct error *error)
{
    struct buffer ids = {0};
    size_t lost = 0;
    vec_each (path, paths) {
        struct session_profile profile = {.path = memory_text(*path)};
        profile.is_lost = !identity_read(&profile.identity, *path, error);
        lost += profile.is_lost;
        vec_push(&session->profiles, profile);
    }
    if (lost == paths->count)
        return false;
    if (lost)
        recall_lost(session);
    vec_each (profile, &session->profiles)
        buffer_add(&ids, profile->identity.content);
    XXH128_hash_t hash = XXH3_128bits(ids.at, ids.count);
    if (paths->count == 1)
        snprintf(session->id, sizeof session->id, "%s", buffer_text(&ids));
    else
        snprintf(session->id, sizeof session->id, "%016" PRIx64 "%016" PRIx64,
                 (uint64_t)hash.high64, (uint64_t)hash.low64);
    buffer_free(&ids);
    return true;
}

static bool take_manifest(struct session *session, struct error *error)
{
    json_t *manifest = NULL;
    struct error problem;
    enum document_status status = read_manifest(session->folder, &manifest, &problem);
    if (status == DOCUMENT_DAMAGED || status == DOCUMENT_NEWER)
        vec_push(&session->warnings, memory_format("%s; it is left as it is", problem.message));
    session->is_newer = status == DOCUMENT_NEWER;
    const json_t *marker = json_object_get(manifest, "marker");
    memory_replace_text(&session->marker,
                        json_is_string(marker) ? json_string_value(marker) : NULL);
    session->marker_is_regex = json_is_true(json_object_get(manifest, "marker_is_regex"));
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

bool session_open(struct session *session, vec_text *paths, const char *folder, bool *is_lost,
                  struct error *error)
{
    *session = (struct session){0};
    *is_lost = false;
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
    if (paths->count)
        file_sort_naturally(paths);
    else if (!session->folder || !find_profiles(session->folder, paths, is_lost, error))
        return session->folder ? false : error_usage(error, "no profile was given");
    if (!identify_profiles(session, paths, error))
        return false;
    if (!session->folder)
        locate_folder(session);
    return !session->folder || take_manifest(session, error);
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

bool session_find_profiles(const struct session *session, const json_t *document, vec_text *paths,
                           struct error *error)
{
    const json_t *entries = json_object_get(document, "profiles");
    bool is_lost = false;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        char *path = locate_profile(session->folder, entry, &is_lost, error);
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
static bool write_manifest(const struct session *session, const json_t *marker, struct error *error)
{
    if (!check_writable(session, error) || !file_make_folder(session->folder, 0777, error))
        return false;
    char *path = memory_format("%s/session.json", session->folder);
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
    return write_manifest(session, NULL, error);
}

bool session_set_marker(struct session *session, const char *marker, bool regex,
                        struct error *error)
{
    json_t *keys =
        json_pack("{sosb}", "marker", document_text(marker), "marker_is_regex", marker && regex);
    bool written = write_manifest(session, keys, error);
    json_decref(keys);
    if (written) {
        memory_replace_text(&session->marker, marker);
        session->marker_is_regex = marker && regex;
    }
    return written;
}

bool session_refresh_marker(struct session *session)
{
    json_t *manifest = NULL;
    struct error ignored;
    if (!session->folder || read_manifest(session->folder, &manifest, &ignored) != DOCUMENT_READ ||
        manifest_names_others(manifest, session)) {
        json_decref(manifest);
        return false;
    }
    const char *marker = document_get_text(manifest, "marker", NULL);
    bool is_regex = json_is_true(json_object_get(manifest, "marker_is_regex"));
    bool changed = strcmp(marker ? marker : "", session->marker ? session->marker : "") != 0 ||
                   is_regex != session->marker_is_regex;
    memory_replace_text(&session->marker, marker);
    session->marker_is_regex = is_regex;
    json_decref(manifest);
    return changed;
}

bool session_owns(const struct session *session, const json_t *document)
{
    return !strcmp(document_get_text(document, "profile_id", session->id), session->id);
}

json_t *session_new_document(const struct session *session)
{
    return json_pack("{siss}", "version", SESSION_VERSION, "profile_id", session->id);
}

json_t *session_read(const struct session *session, const char *name, vec_text *warnings)
{
    if (!session->folder)
        return NULL;
    char *path = memory_format("%s/%s", session->folder, name);
    json_t *document = NULL;
    struct error problem;
    enum document_status status = document_read(path, SESSION_VERSION, &document, &problem);
    if (status == DOCUMENT_DAMAGED || status == DOCUMENT_NEWER)
        vec_push(warnings, memory_format("%s; it is left as it is", problem.message));
    free(path);
    if (session_owns(session, document))
        return document;
    json_decref(document);
    return NULL;
}

bool session_make_folder(const struct session *session, const char *folder, struct error *error)
{
    struct stat own;
    bool made = file_is_folder(folder);
    if (!made && (made = file_make_folder(folder, 0777, error)) && stat(session->folder, &own) == 0)
        chmod(folder, own.st_mode & 07777);
    return made && (file_is_writable(folder) || error_failed(error, "%s is read-only", folder));
}

bool session_write(const struct session *session, const char *name, const json_t *changes,
                   bool may_replace, struct error *error)
{
    if (!session_prepare(session, error))
        return false;
    char *path = memory_format("%s/%s", session->folder, name);
    char *folder = file_folder(path);
    json_t *document = NULL;
    enum document_status status =
        may_replace ? document_read(path, SESSION_VERSION, &document, error) : DOCUMENT_MISSING;
    bool written = (status == DOCUMENT_READ || status == DOCUMENT_MISSING) &&
                   session_make_folder(session, folder, error);
    errno = 0;
    if (written) {
        document = document ? document : session_new_document(session);
        json_object_set_new(document, "profile_id", json_string(session->id));
        document_overlay(document, changes);
        written = (may_replace ? document_write : document_create)(path, document, error);
    }
    int cause = errno;
    json_decref(document);
    free(folder);
    free(path);
    errno = cause;
    return written;
}

json_t *session_read_view(struct session *session)
{
    return session_read(session, "view.json", &session->warnings);
}

bool session_write_view(const struct session *session, const json_t *view, struct error *error)
{
    return session_write(session, "view.json", view, true, error);
}

static json_t *author(void)
{
    static const char *const variables[] = {"NSYSCOPE_AUTHOR", "USER", "LOGNAME"};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *name = getenv(variables[i]);
        if (name && *name)
            return document_text(name);
    }
    /* Not getpwuid(), which in the static program would load the libraries of another libc. */
    FILE *accounts = fopen("/etc/passwd", "re");
    const struct passwd *account = NULL;
    while (accounts && (account = fgetpwent(accounts)) && account->pw_uid != getuid())
        continue;
    if (accounts)
        fclose(accounts);
    return account ? document_text(account->pw_name) : json_sprintf("uid %u", (unsigned)getuid());
}

json_t *session_signature(void)
{
    return json_pack("{soss}", "author", author(), "created", date_utc(time(NULL)).text);
}

void session_add_word(struct buffer *out, const struct session *session)
{
    buffer_add_shell_word(out, session->folder && file_is_folder(session->folder)
                                   ? session->folder
                                   : session->profiles.at[0].path);
}

void session_add_command(struct buffer *out, const struct session *session, const char *bookmark)
{
    char *folder = file_full_path(session->folder && file_is_folder(session->folder)
                                      ? session->folder
                                      : session->profiles.at[0].path);
    buffer_add(out, "nsyscope ");
    buffer_add_shell_word(out, folder);
    if (bookmark) {
        buffer_add(out, " --bookmark ");
        buffer_add_shell_word(out, bookmark);
    }
    free(folder);
}
