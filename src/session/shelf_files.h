/* What the parts of the shelf share. */
#pragma once

#include "session/shelf.h"

/* "bookmark" or "filter". */
const char *shelf_noun(const struct shelf *shelf);

/* The shelf's folder, or a file in it; to be freed. */
char *shelf_path(const struct shelf *shelf, const char *file);

/* Waits for other writers, and reads the items again. Unlock it whether or not this succeeds. */
bool shelf_lock(struct shelf *shelf, struct error *error);
void shelf_unlock(struct shelf *shelf);

/*
 * Changes a locked shelf from the item `before` to the document `after`. Either may be NULL, to add
 * or to remove.
 */
bool shelf_replace(const struct shelf *shelf, const struct shelved *before, const json_t *after,
                   struct error *error);

/* Notes a change that is about to be made. Returns the note's path, or NULL where it cannot. */
char *undo_record(const struct shelf *shelf, const json_t *before, const json_t *after,
                  const char *what);
