/*
 * A session's named things, its bookmarks or its filters: a folder with one file for each. Every
 * change is made under the folder's lock, is on disk when it returns, and can be undone by the same
 * user. A change that would destroy a note which its author has not seen fails.
 */
#pragma once

#include "session/session.h"

enum { LONGEST_STORE_NAME = 200, LONGEST_NOTE = 100000 };

enum named_store_kind { STORE_BOOKMARKS, STORE_FILTERS };

struct stored_item {
    char *file;
    char *name;
    json_t *document;
    bool is_newer;
};

static inline const char *stored_item_note(const struct stored_item *item)
{
    return document_get_text(item->document, "note", "");
}

struct named_store {
    const struct session *session;
    enum named_store_kind kind;
    VEC(struct stored_item) items; /* by "start_ns", and then by name */
    vec_text problems;             /* files that were left out, and why */
    uint64_t signature;
    struct folder_lock lock;
    bool can_undo; /* the last change made through this store was recorded for that */
};

#define STORE_NO_UNDO "this cannot be undone, as your state folder could not be written"

void named_store_open(struct named_store *store, const struct session *session,
                      enum named_store_kind kind);
void named_store_close(struct named_store *store);

/* Reads the files again if any has changed, and says whether one had. Items move when it does. */
bool named_store_refresh(struct named_store *store);

/* Ignores case. Gives NULL, with an error that lists the names, where there is no such item. */
const struct stored_item *named_store_find(const struct named_store *store, const char *name,
                                           struct error *error);

/* `content` gets the name, the author and the time. Fails where the name is taken. */
bool named_store_add(struct named_store *store, const char *name, const json_t *content,
                     struct error *error);
bool named_store_rename(struct named_store *store, const char *name, const char *new_name,
                        struct error *error);

/* Replaces `seen_note`, which must not point into the store. Fails where the item has another. */
bool named_store_annotate(struct named_store *store, const char *name, const char *seen_note,
                          const char *note, struct error *error);

/* Fails where the item's note is no longer the one that the store last read. */
bool named_store_remove(struct named_store *store, const char *name, struct error *error);

/*
 * Takes back this user's last change, and says in `done` which that was. A restored item whose name
 * has been taken meanwhile gets a number after its name.
 */
bool named_store_undo(struct named_store *store, struct buffer *done, struct error *error);
