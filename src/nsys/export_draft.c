#include "export_draft.h"

bool export_draft_open(struct export_draft *draft, const char *path, mode_t mode,
                       struct error *error)
{
    *draft = (struct export_draft){0};
    if (!draft_open(&draft->file, path, mode, error))
        return false;
    const char *temporary = draft->file.temporary;
    if (!temporary) {
        draft_discard(&draft->file);
        return error_failed(error, "cannot write %s: an export must be a regular file", path);
    }
    draft->database.name = draft->file.path;
    char *name = memory_format("%s%s", *temporary == '/' ? "" : "./", temporary);
    /* Nobody else knows the file, and Lustre may have no locks to give. */
    database_note(&draft->database, sqlite3_open_v2(name, &draft->database.connection,
                                                    SQLITE_OPEN_READWRITE, "unix-none"));
    free(name);
    database_run(&draft->database, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF;"
                                   " PRAGMA synchronous = OFF; BEGIN");
    return true;
}

void export_draft_add_launched(struct export_draft *draft, const struct launched *launched)
{
    struct buffer list = {0};
    for (size_t i = 0; i < LAUNCHERS; i++) {
        if (launched->ranks[i])
            buffer_format(&list, "%s=%u;", launchers[i].rank, launched->ranks[i] - 1);
        if (launched->sizes[i])
            buffer_format(&list, "%s=%u;", launchers[i].size, launched->sizes[i]);
    }
    if (list.count)
        database_run(
            &draft->database,
            "CREATE TABLE IF NOT EXISTS TARGET_INFO_SYSTEM_ENV (name TEXT, value TEXT);"
            "DELETE FROM TARGET_INFO_SYSTEM_ENV WHERE name = 'DeviceEnvironment';"
            "INSERT INTO TARGET_INFO_SYSTEM_ENV (name, value) VALUES ('DeviceEnvironment', '%s')",
            list.at);
    buffer_free(&list);
}

bool export_draft_close(struct export_draft *draft, bool keep, struct error *error)
{
    database_run(&draft->database, "COMMIT");
    database_close(&draft->database);
    if (keep && draft->database.outcome == SQLITE_OK)
        return draft_commit(&draft->file, error);
    if (keep)
        error_set(error, ERROR_FAILED, "cannot write %s: %s", draft->file.path,
                  sqlite3_errstr(draft->database.outcome));
    draft_discard(&draft->file);
    return false;
}
