#include "export_draft.h"

void export_draft_run(struct export_draft *draft, const char *sql)
{
    export_draft_note(draft, sqlite3_exec(draft->connection, sql, NULL, NULL, NULL));
}

bool export_draft_open(struct export_draft *draft, const char *path, struct error *error)
{
    *draft = (struct export_draft){0};
    if (!draft_open(&draft->file, path, 0666, error))
        return false;
    const char *temporary = draft->file.temporary;
    if (!temporary) {
        draft_discard(&draft->file);
        return error_failed(error, "cannot write %s: an export must be a regular file", path);
    }
    char *name = memory_format("%s%s", *temporary == '/' ? "" : "./", temporary);
    export_draft_note(draft, sqlite3_open(name, &draft->connection));
    free(name);
    export_draft_run(draft, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    return true;
}

bool export_draft_close(struct export_draft *draft, bool keep, struct error *error)
{
    export_draft_run(draft, "COMMIT");
    sqlite3_close(draft->connection);
    if (keep && draft->outcome == SQLITE_OK)
        return draft_commit(&draft->file, error);
    if (keep)
        error_set(error, ERROR_FAILED, "cannot write %s: %s", draft->file.path,
                  sqlite3_errstr(draft->outcome));
    draft_discard(&draft->file);
    return false;
}
