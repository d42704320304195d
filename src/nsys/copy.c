/* Copies an export. Of the recorded environment, only a launcher's rank variables stay. */
#include "export_draft.h"
#include "export_file.h"
#include "loader.h"
#include "operations.h"
#include "withheld.h"

static bool copy_pages(struct database *copy, const struct export_file *file, struct error *error)
{
    enum { PAGES_AT_ONCE = 4096 };
    database_run(copy, "COMMIT");
    sqlite3_backup *backup =
        sqlite3_backup_init(copy->connection, "main", file->database.connection, "main");
    int outcome = backup ? SQLITE_OK : sqlite3_errcode(copy->connection);
    while (outcome == SQLITE_OK && !progress_cancelled(file->database.progress))
        outcome = sqlite3_backup_step(backup, PAGES_AT_ONCE);
    sqlite3_backup_finish(backup);
    database_note(copy, outcome);
    /* The pages bring the original's journal mode with them, once the schema is read. */
    database_run(copy, "SELECT count(*) FROM sqlite_master; PRAGMA journal_mode = OFF");
    return !progress_cancelled(file->database.progress) || error_cancelled(error);
}

bool nsys_copy_without_secrets(const char *from, const char *to, mode_t mode,
                               const struct load_options *options, struct error *error)
{
    struct export_file *file = export_open(from, options, error);
    if (!file)
        return false;
    struct export_draft draft;
    struct launched launched = read_launched(&file->database);
    bool is_copied =
        database_check(&file->database, error) && export_draft_open(&draft, to, mode, error);
    if (is_copied) {
        struct database *copy = &draft.database;
        copy->name = from;
        database_distrust(copy);
        is_copied = copy_pages(copy, file, error) &&
                    (copy->outcome != SQLITE_OK || withheld_erase(copy, error));
        database_run(copy, "BEGIN");
        export_draft_add_launched(&draft, &launched);
        is_copied = export_draft_close(&draft, is_copied, error);
    }
    export_close(file);
    return is_copied;
}
