/* A SQLite file that is being written. Closing it reports the first failure. */
#pragma once

#include "base/file.h"
#include "database.h"
#include "trace/origin.h"

struct export_draft {
    struct draft file;
    struct database database;
};

/* There is nothing to close where this fails. */
bool export_draft_open(struct export_draft *draft, const char *path, mode_t mode,
                       struct error *error);

/* Records a launcher's variables as the environment. They are parsed numbers, not copied text. */
void export_draft_add_launched(struct export_draft *draft, const struct launched *launched);

/*
 * Puts the file in place, or if `keep` is false or anything failed, leaves nothing. Finalise its
 * statements first.
 */
bool export_draft_close(struct export_draft *draft, bool keep, struct error *error);
