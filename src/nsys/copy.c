/* Copies an export to keep it. A launcher's rank variables are all that stays of the environment.
 */
#include "export_file.h"
#include "nsys/export_draft.h"
#include "operations.h"
#include "withheld.h"

static bool copy_pages(struct export_draft *draft, const struct export_file *file,
                       struct error *error)
{
    enum { PAGES_AT_ONCE = 4096 };
    export_draft_run(draft, "COMMIT");
    sqlite3_backup *backup =
        sqlite3_backup_init(draft->connection, "main", file->database.connection, "main");
    int outcome = backup ? SQLITE_OK : sqlite3_errcode(draft->connection);
    while (outcome == SQLITE_OK && !progress_cancelled(file->progress))
        outcome = sqlite3_backup_step(backup, PAGES_AT_ONCE);
    sqlite3_backup_finish(backup);
    export_draft_note(draft, outcome);
    /* The pages bring the original's journal mode with them, once the schema is read. */
    export_draft_run(draft, "SELECT count(*) FROM sqlite_master; PRAGMA journal_mode = OFF");
    return !progress_cancelled(file->progress) || error_cancelled(error);
}

bool nsys_copy_without_secrets(const char *from, const char *to, mode_t mode,
                               const struct load_options *options, struct error *error)
{
    struct export_file *file = export_open(from, options, error);
    struct export_draft draft;
    struct launched launched;
    bool is_copied = file && export_read_launched(file, &launched, error) &&
                     export_draft_open(&draft, to, mode, error);
    if (is_copied) {
        const struct database copy = {draft.connection, from};
        database_distrust(&copy);
        is_copied = copy_pages(&draft, file, error) &&
                    (draft.outcome != SQLITE_OK || withheld_erase(&copy, error));
        export_draft_run(&draft, "BEGIN");
        export_draft_add_launched(&draft, &launched);
        is_copied = export_draft_close(&draft, is_copied, error);
    }
    export_close(file);
    return is_copied;
}
