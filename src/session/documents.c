#include "documents.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/date.h"
#include "base/file.h"

bool session_owns(const struct session *session, const json_t *document)
{
    return !strcmp(document_get_text(document, "profile_id", session->id), session->id);
}

json_t *session_new_document(const struct session *session)
{
    return json_pack("{siss}", "version", SESSION_VERSION, "profile_id", session->id);
}

bool session_warn_of(vec_text *warnings, enum document_status status, const struct error *problem)
{
    bool warns = status == DOCUMENT_DAMAGED || status == DOCUMENT_NEWER;
    if (warns)
        vec_push(warnings, memory_format("%s; it is left as it is", problem->message));
    return warns;
}

json_t *session_read(const struct session *session, const char *name, vec_text *warnings)
{
    if (!session->folder)
        return NULL;
    char *path = memory_format("%s/%s", session->folder, name);
    json_t *document = NULL;
    struct error problem;
    session_warn_of(warnings, document_read(path, SESSION_VERSION, &document, &problem), &problem);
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
        written = document_write_locked(NULL, path, document, !may_replace, error);
    }
    int cause = errno;
    json_decref(document);
    free(folder);
    free(path);
    errno = cause;
    return written;
}

bool session_edit(const struct session *session, const char *name,
                  void (*edit)(json_t *document, void *context), void *context, struct error *error)
{
    struct folder_lock lock;
    if (!session_prepare(session, error) || !folder_lock_take(&lock, session->folder, error))
        return false;
    char *path = memory_format("%s/%s", session->folder, name);
    json_t *document = NULL;
    enum document_status status = document_read(path, SESSION_VERSION, &document, error);
    bool is_written = status == DOCUMENT_READ || status == DOCUMENT_MISSING;
    if (is_written) {
        if (!document || !session_owns(session, document)) {
            json_decref(document);
            document = session_new_document(session);
        }
        edit(document, context);
        is_written = document_write_locked(&lock, path, document, false, error);
    }
    folder_lock_release(&lock);
    json_decref(document);
    free(path);
    return is_written;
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

bool session_limit_readers(const struct session *session, const char *folder, struct error *error)
{
    vec_each (profile, &session->profiles)
        if (!file_limit_readers(folder, profile->path, error))
            return false;
    return true;
}
