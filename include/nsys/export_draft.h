/* A SQLite file that is being written. The first failure sticks until the end. */
#pragma once

#include <sqlite3.h>

#include "base/file.h"
#include "trace/origin.h"

struct export_draft {
    struct draft file;
    sqlite3 *connection;
    int outcome; /* of the first step that failed; else SQLITE_OK */
};

/* There is nothing to close where this fails. */
bool export_draft_open(struct export_draft *draft, const char *path, mode_t mode,
                       struct error *error);

/* Takes what a call into SQLite returned. */
static inline void export_draft_note(struct export_draft *draft, int outcome)
{
    if (draft->outcome == SQLITE_OK && outcome != SQLITE_DONE)
        draft->outcome = outcome;
}

void export_draft_run(struct export_draft *draft, const char *sql);

/* Records a launcher's variables as the environment. They are parsed numbers, not copied text. */
void export_draft_add_launched(struct export_draft *draft, const struct launched *launched);

/*
 * Puts the file in place, or if `keep` is false or anything failed, leaves nothing. Finalise its
 * statements first.
 */
bool export_draft_close(struct export_draft *draft, bool keep, struct error *error);
