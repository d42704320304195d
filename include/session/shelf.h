/*
 * A session's named things, its bookmarks or its filters: a folder with one file for each. Every
 * change is made under the folder's lock, is on disk when it returns, and can be undone by the same
 * user. A change that would destroy a note which its author has not seen fails.
 */
#pragma once

#include "session/session.h"

enum { LONGEST_SHELF_NAME = 200, LONGEST_NOTE = 100000 };

enum shelf_kind { SHELF_BOOKMARKS, SHELF_FILTERS };

struct shelved {
    char *file;
    char *name;
    json_t *document;
    bool is_newer;
};

static inline const char *shelved_note(const struct shelved *item)
{
    return document_get_text(item->document, "note", "");
}

struct shelf {
    const struct session *session;
    enum shelf_kind kind;
    VEC(struct shelved) items; /* by "start_ns", and then by name */
    vec_text problems;         /* files that were left out, and why */
    uint64_t signature;
    struct folder_lock lock;
    bool can_undo; /* the last change made through this shelf was recorded for that */
};

#define SHELF_NO_UNDO "this cannot be undone, as your state folder could not be written"

void shelf_open(struct shelf *shelf, const struct session *session, enum shelf_kind kind);
void shelf_close(struct shelf *shelf);

/* Reads the files again if any has changed, and says whether one had. Items move when it does. */
bool shelf_refresh(struct shelf *shelf);

/* In any case. NULL, with an error that lists the names, where there is none. */
const struct shelved *shelf_find(const struct shelf *shelf, const char *name, struct error *error);

/* `content` gets the name, the author and the time. Fails where the name is taken. */
bool shelf_add(struct shelf *shelf, const char *name, const json_t *content, struct error *error);
bool shelf_rename(struct shelf *shelf, const char *name, const char *new_name, struct error *error);

/* Replaces `seen_note`, which must not point into the shelf. Fails where the item has another. */
bool shelf_annotate(struct shelf *shelf, const char *name, const char *seen_note, const char *note,
                    struct error *error);

/* Fails where the item's note is no longer the one that the shelf last read. */
bool shelf_remove(struct shelf *shelf, const char *name, struct error *error);

/*
 * Takes back this user's last change, and says in `done` which that was. What comes back to find
 * its name taken gets a number after it.
 */
bool shelf_undo(struct shelf *shelf, struct buffer *done, struct error *error);
