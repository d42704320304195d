#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/text.h"
#include "documents.h"
#include "store_files.h"

enum { LONGEST_SLUG = 40, MOST_ATTEMPTS = 100 };

/* The hash tells apart names that differ only in what a file name cannot hold. */
static char *path_for(const struct named_store *store, const char *name, int attempt)
{
    struct buffer file = {0};
    char *lower = memory_text(name);
    for (char *c = lower; *c; c++) {
        *c = (char)tolower((unsigned char)*c);
        if (file.count < LONGEST_SLUG && isalnum((unsigned char)*c))
            buffer_add_bytes(&file, c, 1);
        else if (file.count && file.at[file.count - 1] != '-')
            buffer_add(&file, "-");
    }
    buffer_format(&file, "%s%08x.json", file.count && file.at[file.count - 1] != '-' ? "-" : "",
                  (unsigned)XXH3_64bits_withSeed(lower, strlen(lower), (uint64_t)attempt));
    char *path = named_store_path(store, file.at);
    buffer_free(&file);
    free(lower);
    return path;
}

static bool check_free(const struct named_store *store, const char *name,
                       const struct stored_item *own, struct error *error)
{
    const struct stored_item *holder = named_store_find(store, name, ERROR_IGNORED);
    return !holder || holder == own ||
           error_usage(error, "there is a %s '%s' already; choose another name, or remove it first",
                       named_store_noun(store), holder->name);
}

bool named_store_lock(struct named_store *store, struct error *error)
{
    if (!session_prepare(store->session, error))
        return false;
    char *folder = named_store_path(store, NULL);
    bool is_locked = session_make_folder(store->session, folder, error) &&
                     folder_lock_take(&store->lock, folder, error);
    free(folder);
    /* NFS may answer stat() from its cache, but it asks the server when a file is opened. */
    store->signature = 0;
    named_store_refresh(store);
    return is_locked;
}

void named_store_unlock(struct named_store *store)
{
    folder_lock_release(&store->lock);
    named_store_refresh(store);
}

static bool create(const struct named_store *store, const json_t *document, struct error *error)
{
    const char *name = document_get_text(document, "name", "");
    if (!check_free(store, name, NULL, error))
        return false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char *path = path_for(store, name, attempt);
        bool created = document_write_locked(&store->lock, path, document, true, error);
        bool is_taken = !created && errno == EEXIST;
        free(path);
        if (!is_taken)
            return created;
    }
    return false;
}

static bool rewrite(const struct named_store *store, const struct stored_item *before,
                    const char *path, const json_t *after, struct error *error)
{
    const char *name = document_get_text(after, "name", "");
    if (!check_free(store, name, before, error) ||
        !document_write_locked(&store->lock, path, after, false, error))
        return false;
    if (strcmp(name, before->name) != 0) {
        /* The name inside is the one that counts, so nothing is lost if this fails. */
        char *fitting = path_for(store, name, 0);
        renameat2(AT_FDCWD, path, AT_FDCWD, fitting, RENAME_NOREPLACE);
        free(fitting);
    }
    return true;
}

bool named_store_replace(const struct named_store *store, const struct stored_item *before,
                         const json_t *after, struct error *error)
{
    if (!before)
        return create(store, after, error);
    char *path = named_store_path(store, before->file);
    bool done = false;
    if (before->is_newer)
        error_set(error, ERROR_FAILED,
                  "%s was written by a newer nsyscope, so this one does not change it", path);
    else if (after)
        done = rewrite(store, before, path, after, error);
    else
        done = folder_lock_remove(&store->lock, path, error);
    free(path);
    return done;
}

static bool change(struct named_store *store, const struct stored_item *before, const json_t *after,
                   const char *verb, struct error *error)
{
    char *what = memory_format("%s '%s'", verb,
                               before ? before->name : document_get_text(after, "name", ""));
    /* Noted first, so that what is removed is never only in memory. */
    char *note = undo_record(store, before ? before->document : NULL, after, what);
    bool done = named_store_replace(store, before, after, error);
    if (note && !done)
        unlink(note);
    store->can_undo = note && done;
    free(note);
    free(what);
    return done;
}

/* A JSON string, or NULL with an error. */
static json_t *checked_name(const struct named_store *store, const char *typed, struct error *error)
{
    char *name = text_trimmed(typed);
    json_t *text = document_text(name);
    bool is_plain = !strcmp(json_string_value(text), name);
    for (const char *at = name; *at;) {
        uint32_t character = text_next_character(&at);
        is_plain = is_plain && character >= ' ' && (character < 0x7F || character >= 0xA0);
    }
    bool valid = false;
    if (!*name)
        error_set(error, ERROR_USAGE, "a %s needs a name", named_store_noun(store));
    else if (strlen(name) > LONGEST_STORE_NAME)
        error_set(error, ERROR_USAGE,
                  "a name can be at most %d bytes long; the note has room for more",
                  LONGEST_STORE_NAME);
    else if (!(valid = is_plain))
        error_set(error, ERROR_USAGE,
                  "a name is one line of UTF-8 without control characters, and '%s' is not", name);
    free(name);
    if (!valid)
        json_decref(text);
    return valid ? text : NULL;
}

static bool check_note(const char *note, struct error *error)
{
    return strlen(note) <= LONGEST_NOTE ||
           error_usage(error, "a note can be at most %d bytes long", LONGEST_NOTE);
}

bool named_store_add(struct named_store *store, const char *name, const json_t *content,
                     struct error *error)
{
    json_t *checked = check_note(document_get_text(content, "note", ""), error)
                          ? checked_name(store, name, error)
                          : NULL;
    if (!checked)
        return false;

    json_t *document = session_new_document(store->session);
    document_extend(document, json_pack("{soss}", "name", checked, "note", ""));
    document_extend(document, session_signature());
    document_overlay(document, content);
    bool is_added =
        named_store_lock(store, error) && change(store, NULL, document, "adding", error);
    named_store_unlock(store);
    json_decref(document);
    return is_added;
}

/* A change to one item. */
struct edit {
    const char *verb;
    const char *key; /* to set to `value`; NULL to remove the item */
    json_t *value;
    const char *seen_note; /* that the edit would destroy; NULL where it keeps the note */
};

static bool apply(struct named_store *store, const char *name, const struct edit *edit,
                  struct error *error)
{
    const struct stored_item *item = named_store_find(store, name, error);
    if (!item)
        return error_failed(error, "someone has just renamed or removed the %s '%s'",
                            named_store_noun(store), name);
    const char *note = stored_item_note(item);
    if (edit->seen_note && strcmp(note, edit->seen_note) != 0)
        return error_failed(error, "someone has just changed the note on '%s' to: %s", name, note);
    json_t *after = edit->key ? json_deep_copy(item->document) : NULL;
    if (after)
        json_object_set(after, edit->key, edit->value);
    bool is_changed = change(store, item, after, edit->verb, error);
    json_decref(after);
    return is_changed;
}

/* Releases the edit's value. The name is looked up first, so that a wrong one makes no session. */
static bool edit_item(struct named_store *store, const char *name, struct edit edit,
                      struct error *error)
{
    bool is_changed = named_store_find(store, name, error) && named_store_lock(store, error) &&
                      apply(store, name, &edit, error);
    named_store_unlock(store);
    json_decref(edit.value);
    return is_changed;
}

bool named_store_rename(struct named_store *store, const char *name, const char *new_name,
                        struct error *error)
{
    json_t *checked = checked_name(store, new_name, error);
    return checked &&
           edit_item(store, name, (struct edit){"renaming", "name", checked, NULL}, error);
}

bool named_store_annotate(struct named_store *store, const char *name, const char *seen_note,
                          const char *note, struct error *error)
{
    return check_note(note, error) &&
           edit_item(store, name,
                     (struct edit){"the note on", "note", document_text(note), seen_note}, error);
}

bool named_store_remove(struct named_store *store, const char *name, struct error *error)
{
    const struct stored_item *item = named_store_find(store, name, error);
    char *seen_note = item ? memory_text(stored_item_note(item)) : NULL;
    bool is_removed =
        edit_item(store, name, (struct edit){.verb = "removing", .seen_note = seen_note}, error);
    free(seen_note);
    return is_removed;
}
