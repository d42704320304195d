/* What the parts of the store share. */
#pragma once

#include "session/named_store.h"

/* "bookmark" or "filter". */
const char *named_store_noun(const struct named_store *store);

/* The store's folder, or a file in it; to be freed. */
char *named_store_path(const struct named_store *store, const char *file);

/* Waits for other writers, and reads the items again. Unlock it whether or not this succeeds. */
bool named_store_lock(struct named_store *store, struct error *error);
void named_store_unlock(struct named_store *store);

/*
 * Changes a locked store from the item `before` to the document `after`. Either may be NULL, to add
 * or to remove.
 */
bool named_store_replace(const struct named_store *store, const struct stored_item *before,
                         const json_t *after, struct error *error);

/* Notes a change that is about to be made. Returns the note's path, or NULL where it cannot. */
char *undo_record(const struct named_store *store, const json_t *before, const json_t *after,
                  const char *what);
