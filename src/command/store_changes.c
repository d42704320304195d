/* The commands that change one bookmark or named filter, and need no trace. */
#include "command/registry.h"

static bool replace_note(struct named_store *store, const char *name, const char *note,
                         struct buffer *done, struct error *error)
{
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

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct command *command = request->command;
    const char *name = request_text(request, "name", "");
    struct buffer done = {0};
    struct named_store store;
    bool is_filter = command == &filters_remove_command || command == &filters_undo_command;
    if (!request_open_store(request, &store, is_filter ? STORE_FILTERS : STORE_BOOKMARKS, result,
                            error))
        return false;
    bool changed = false;
    if (command == &bookmark_rename_command) {
        changed = named_store_rename(&store, name, request_text(request, "new-name", ""), error);
        buffer_format(&done, "renamed '%s' to '%s'", name, request_text(request, "new-name", ""));
    } else if (command == &bookmark_note_command) {
        changed = replace_note(&store, name, request_text(request, "text", ""), &done, error);
    } else if (command == &bookmark_remove_command || command == &filters_remove_command) {
        changed = named_store_remove(&store, name, error);
        buffer_format(&done, "removed '%s'; %s", name,
                      !store.can_undo ? STORE_NO_UNDO
                      : is_filter     ? "filters undo brings it back"
                                      : "bookmark undo brings it back");
    } else {
        changed = named_store_undo(&store, &done, error);
    }
    if (changed)
        result_note(result, "%s", buffer_text(&done));
    buffer_free(&done);
    named_store_close(&store);
    return changed;
}

#define WORD(key, shown, text)                                                        \
    {                                                                                 \
        .name = (key), .type = PARAMETER_WORD, .placeholder = (shown), .help = (text) \
    }
#define CHANGE(title, text, ...)                                                                  \
    {                                                                                             \
        .name = (title), .summary = (text), .effect = EFFECT_WRITES_SESSION,                      \
        .input = INPUT_SESSION, .parameters = (const struct parameter[]){__VA_ARGS__}, .run = run \
    }

const struct command bookmark_rename_command =
    CHANGE("bookmark rename", "give a bookmark another name", WORD("name", "NAME", "the bookmark"),
           WORD("new-name", "NEW_NAME", "its new name"), {0});
const struct command bookmark_note_command =
    CHANGE("bookmark note", "replace a bookmark's note", WORD("name", "NAME", "the bookmark"),
           WORD("text", "TEXT", "the note"), {0});
const struct command bookmark_remove_command =
    CHANGE("bookmark remove", "remove a bookmark", WORD("name", "NAME", "the bookmark"), {0});
const struct command bookmark_undo_command =
    CHANGE("bookmark undo", "take back your last change to a bookmark", {0});
const struct command filters_remove_command =
    CHANGE("filters remove", "remove a named filter", WORD("name", "NAME", "the filter"), {0});
const struct command filters_undo_command =
    CHANGE("filters undo", "take back your last change to a named filter", {0});
