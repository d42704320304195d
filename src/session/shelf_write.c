#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/text.h"
#include "documents.h"
#include "shelf_files.h"

enum { LONGEST_SLUG = 40, MOST_ATTEMPTS = 100 };

/* The name decides the file, so that of two people who add one name at once, one is told. */
static char *path_for(const struct shelf *shelf, const char *name, int attempt)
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
    char *path = shelf_path(shelf, file.at);
    buffer_free(&file);
    free(lower);
    return path;
}

static bool check_free(const struct shelf *shelf, const char *name, const struct shelved *own,
                       struct error *error)
{
    struct error ignored;
    const struct shelved *holder = shelf_find(shelf, name, &ignored);
    return !holder || holder == own ||
           error_usage(error, "there is a %s '%s' already; choose another name, or remove it first",
                       shelf_noun(shelf), holder->name);
}

static bool make_folder(const struct shelf *shelf, struct error *error)
{
    char *folder = shelf_path(shelf, NULL);
    bool made = session_make_folder(shelf->session, folder, error);
    free(folder);
    return made;
}

static bool create(struct shelf *shelf, const json_t *document, struct error *error)
{
    const char *name = document_get_text(document, "name", "");
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        shelf_refresh(shelf);
        if (!check_free(shelf, name, NULL, error))
            return false;
        char *path = path_for(shelf, name, attempt);
        bool created = document_create(path, document, error);
        bool is_taken = !created && errno == EEXIST;
        free(path);
        if (!is_taken)
            return created;
    }
    return false;
}

static bool rewrite(const struct shelf *shelf, const struct shelved *before, const char *path,
                    const json_t *after, struct error *error)
{
    const char *name = document_get_text(after, "name", "");
    if (!check_free(shelf, name, before, error) || !document_write(path, after, error))
        return false;
    if (strcmp(name, before->name) != 0) {
        /* The name inside is the one that counts, so nothing is lost if this fails. */
        char *fitting = path_for(shelf, name, 0);
        renameat2(AT_FDCWD, path, AT_FDCWD, fitting, RENAME_NOREPLACE);
        free(fitting);
    }
    return true;
}

bool shelf_replace(struct shelf *shelf, const struct shelved *before, const json_t *after,
                   struct error *error)
{
    char *path = before ? shelf_path(shelf, before->file) : NULL;
    bool done = false;
    if (before && before->is_newer)
        error_set(error, ERROR_FAILED,
                  "%s was written by a newer nsyscope, so this one does not change it", path);
    else if (session_prepare(shelf->session, error) && make_folder(shelf, error))
        done = !before ? create(shelf, after, error)
               : after ? rewrite(shelf, before, path, after, error)
                       : file_remove(path, error);
    free(path);
    shelf_refresh(shelf);
    return done;
}

static bool change(struct shelf *shelf, const struct shelved *before, json_t *after,
                   const char *verb, struct error *error)
{
    char *what = memory_format("%s '%s'", verb,
                               before ? before->name : document_get_text(after, "name", ""));
    /* Noted first, so that what is removed is never only in memory. */
    char *note = undo_record(shelf, before ? before->document : NULL, after, what);
    bool done = shelf_replace(shelf, before, after, error);
    if (note && !done)
        unlink(note);
    shelf->can_undo = note && done;
    json_decref(after);
    free(note);
    free(what);
    return done;
}

/* A JSON string, or NULL with an error. */
static json_t *checked_name(const struct shelf *shelf, const char *typed, struct error *error)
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
        error_set(error, ERROR_USAGE, "a %s needs a name", shelf_noun(shelf));
    else if (strlen(name) > LONGEST_SHELF_NAME)
        error_set(error, ERROR_USAGE,
                  "a name can be at most %d bytes long; the note has room for more",
                  LONGEST_SHELF_NAME);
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

bool shelf_add(struct shelf *shelf, const char *name, const json_t *content, struct error *error)
{
    json_t *checked = check_note(document_get_text(content, "note", ""), error)
                          ? checked_name(shelf, name, error)
                          : NULL;
    if (!checked)
        return false;

    json_t *document = session_new_document(shelf->session);
    json_object_update_new(document, json_pack("{soss}", "name", checked, "note", ""));
    json_object_update_new(document, session_signature());
    document_overlay(document, content);
    return change(shelf, NULL, document, "adding", error);
}

/* Takes `value` over. */
static bool set_key(struct shelf *shelf, const char *name, const char *key, json_t *value,
                    const char *verb, struct error *error)
{
    shelf_refresh(shelf);
    const struct shelved *item = shelf_find(shelf, name, error);
    json_t *after = item ? json_deep_copy(item->document) : NULL;
    json_object_set_new(after, key, value);
    return item && change(shelf, item, after, verb, error);
}

bool shelf_rename(struct shelf *shelf, const char *name, const char *new_name, struct error *error)
{
    json_t *checked = checked_name(shelf, new_name, error);
    return checked && set_key(shelf, name, "name", checked, "renaming", error);
}

bool shelf_annotate(struct shelf *shelf, const char *name, const char *note, struct error *error)
{
    return check_note(note, error) &&
           set_key(shelf, name, "note", document_text(note), "the note on", error);
}

bool shelf_remove(struct shelf *shelf, const char *name, struct error *error)
{
    shelf_refresh(shelf);
    const struct shelved *item = shelf_find(shelf, name, error);
    return item && change(shelf, item, NULL, "removing", error);
}
