/* The commands that change one bookmark or named filter, and need no trace. */
#include "command/registry.h"

/* A change to a store. It says in `done` what it did. */
typedef bool change(struct named_store *store, const struct request *request, struct buffer *done,
                    struct error *error);

static bool annotate(struct named_store *store, const struct request *request, struct buffer *done,
                     struct error *error)
{
    const char *name = request_text(request, "name", "");
    const char *note = request_text(request, "text", "");
    const struct stored_item *item = named_store_find(store, name, error);
    if (!item)
        return false;
    char *old = memory_text(stored_item_note(item));
    bool is_replaced = named_store_annotate(store, name, old, note, error);
    buffer_format(done, "saved the note on '%s'", name);
    if (!strstr(note, old))
        buffer_format(done, ", in place of: %s", old);
    free(old);
    return is_replaced;
}

static bool rename_item(struct named_store *store, const struct request *request,
                        struct buffer *done, struct error *error)
{
    const char *name = request_text(request, "name", "");
    const char *new_name = request_text(request, "new-name", "");
    buffer_format(done, "renamed '%s' to '%s'", name, new_name);
    return named_store_rename(store, name, new_name, error);
}

static bool remove_item(struct named_store *store, const struct request *request,
                        struct buffer *done, struct error *error)
{
    const char *name = request_text(request, "name", "");
    bool is_removed = named_store_remove(store, name, error);
    buffer_format(done, "removed '%s'; ", name);
    if (store->can_undo)
        buffer_format(done, "%s undo brings it back",
                      store->kind == STORE_FILTERS ? "filters" : "bookmark");
    else
        buffer_add(done, STORE_NO_UNDO);
    return is_removed;
}

static bool undo(struct named_store *store, const struct request *request, struct buffer *done,
                 struct error *error)
{
    (void)request;
    return named_store_undo(store, done, error);
}

static bool run(enum named_store_kind kind, change *make, struct request *request,
                struct result *result, struct error *error)
{
    struct buffer done = {0};
    struct named_store store;
    if (!request_open_store(request, &store, kind, result, error))
        return false;
    bool is_changed = make(&store, request, &done, error);
    if (is_changed)
        result_note(result, "%s", buffer_text(&done));
    buffer_free(&done);
    named_store_close(&store);
    return is_changed;
}

/* clang-format off */
#define WORD(key, shown, text) {(key), PARAMETER_WORD, (shown), .help = (text)}
#define WORDS(...) .parameters = (const struct parameter[]){__VA_ARGS__, {0}}
#define CHANGE(id, title, kind, make, ...)                                                    \
    static bool run_##id(struct request *request, struct result *result, struct error *error) \
    {                                                                                         \
        return run(kind, make, request, result, error);                                       \
    }                                                                                         \
    const struct command id##_command = {                                                     \
        .name = (title), .effect = EFFECT_WRITES_SESSION, .input = INPUT_SESSION,             \
        .ignores = COMMON_LOADING | COMMON_LIMIT, .run = run_##id, .summary = __VA_ARGS__}

CHANGE(bookmark_rename, "bookmark rename", STORE_BOOKMARKS, rename_item, "rename a bookmark",
       WORDS(WORD("name", "NAME", "the bookmark to rename"),
             WORD("new-name", "NEW_NAME", "the bookmark's new name")), .is_destructive = true);
CHANGE(bookmark_note, "bookmark note", STORE_BOOKMARKS, annotate, "replace a bookmark's note",
       WORDS(WORD("name", "NAME", "the bookmark"), WORD("text", "TEXT", "the new note")),
       .is_destructive = true);
CHANGE(bookmark_remove, "bookmark remove", STORE_BOOKMARKS, remove_item, "remove a bookmark",
       WORDS(WORD("name", "NAME", "the bookmark to remove")), .is_destructive = true);
CHANGE(bookmark_undo, "bookmark undo", STORE_BOOKMARKS, undo,
       "take back your last change to a bookmark", .is_destructive = true);
CHANGE(filters_remove, "filters remove", STORE_FILTERS, remove_item, "remove a named filter",
       WORDS(WORD("name", "NAME", "the filter to remove")), .is_destructive = true);
CHANGE(filters_undo, "filters undo", STORE_FILTERS, undo,
       "take back your last change to a named filter", .is_destructive = true);
/* clang-format on */
