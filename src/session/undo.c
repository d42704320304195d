/*
 * Each user's last changes to a store, one file each. They are kept in the user's state folder and
 * not in the session, so that what was removed is not handed on with it.
 */
#include <inttypes.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "store_files.h"

enum { MOST_CHANGES = 50 };

static char *undo_folder(const struct named_store *store)
{
    if (!store->session->folder)
        return NULL;
    char *state = file_user_path(FOLDER_STATE, "");
    char *session = file_full_path(store->session->folder);
    char *folder =
        state ? memory_format("%s/undo/%.16s-%016" PRIx64 "-%ss", state, store->session->id,
                              (uint64_t)XXH3_64bits(session, strlen(session)),
                              named_store_noun(store))
              : NULL;
    free(session);
    free(state);
    return folder;
}

/* The paths of the notes, oldest first. */
static vec_text list_notes(const char *folder)
{
    vec_text paths = {0};
    if (folder)
        file_list_paths(folder, &paths, ERROR_IGNORED);
    return paths;
}

char *undo_record(const struct named_store *store, const json_t *before, const json_t *after,
                  const char *what)
{
    char *folder = undo_folder(store);
    if (!folder || !file_make_folder(folder, 0700, ERROR_IGNORED)) {
        free(folder);
        return NULL;
    }
    vec_text old = list_notes(folder);
    for (size_t i = 0; i + MOST_CHANGES <= old.count; i++)
        unlink(old.at[i]);
    vec_text_free(&old);

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char *path = memory_format("%s/%lld%09ld-%d.json", folder, (long long)now.tv_sec, now.tv_nsec,
                               (int)getpid());
    json_t *note =
        json_pack("{sisoso?so?}", "version", SESSION_VERSION, "what", document_text(what), "before",
                  json_deep_copy(before), "after", json_deep_copy(after));
    if (!document_write(path, note, ERROR_IGNORED))
        memory_replace_text(&path, NULL);
    json_decref(note);
    free(folder);
    return path;
}

/* Restores `before` in the place of `item`, which may be NULL. Tells `done` of a new name. */
static bool bring_back(struct named_store *store, const struct stored_item *item,
                       const json_t *before, struct buffer *done, struct error *error)
{
    const char *name = document_get_text(before, "name", "");
    const struct stored_item *holder = named_store_find(store, name, ERROR_IGNORED);
    if (!item && holder && json_equal(holder->document, before))
        return true;
    json_t *document = json_deep_copy(before);
    int copy = 1;
    while (holder && holder != item) {
        json_object_set_new(document, "name", json_sprintf("%s (%d)", name, ++copy));
        holder = named_store_find(store, document_get_text(document, "name", ""), ERROR_IGNORED);
    }
    if (copy > 1)
        buffer_format(done, "; that name is taken, so it is now '%s (%d)'", name, copy);
    bool brought = named_store_replace(store, item, document, error);
    json_decref(document);
    return brought;
}

/* Sets `*is_spent` where the note can be of no more use. */
static bool apply_note(struct named_store *store, const json_t *note, bool *is_spent,
                       struct buffer *done, struct error *error)
{
    const json_t *before = json_object_get(note, "before");
    const json_t *after = json_object_get(note, "after");
    const struct stored_item *item =
        json_is_object(after) ? named_store_find(store, document_get_text(after, "name", ""), error)
                              : NULL;
    *is_spent = true;
    if (json_is_object(after) ? !item || !json_equal(item->document, after)
                              : !json_is_object(before))
        return error_failed(error, "cannot undo %s: it has been changed since",
                            document_get_text(note, "what", "the last change"));
    buffer_format(done, "undid %s", document_get_text(note, "what", "the last change"));
    *is_spent = json_is_object(before) ? bring_back(store, item, before, done, error)
                                       : named_store_replace(store, item, NULL, error);
    return *is_spent;
}

bool named_store_undo(struct named_store *store, struct buffer *done, struct error *error)
{
    char *folder = undo_folder(store);
    vec_text notes = list_notes(folder);
    bool undone = !notes.count || named_store_lock(store, error);
    /* Another undo of this user's may have run while this one waited. */
    vec_text_free(&notes);
    notes = list_notes(folder);
    if (undone && !notes.count)
        undone = error_usage(error, "there is no change to a %s to undo", named_store_noun(store));
    if (undone) {
        json_t *note = NULL;
        bool is_spent = true;
        undone = document_read(*vec_last(&notes), SESSION_VERSION, &note, error) == DOCUMENT_READ &&
                 apply_note(store, note, &is_spent, done, error);
        if (is_spent)
            unlink(*vec_last(&notes));
        json_decref(note);
    }
    named_store_unlock(store);
    vec_text_free(&notes);
    free(folder);
    return undone;
}
