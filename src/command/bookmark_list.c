#include "command/registry.h"
#include "request/bookmark.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},
    {.key = "kind", .type = VALUE_TEXT},
    {"start_ns", "start", VALUE_TIME, false},
    {.key = "end_ns", .type = VALUE_TIME},
    {"duration_ns", "length", VALUE_DURATION, false},
    {"iteration", "iteration", VALUE_ID, false},
    {"author", "author", VALUE_TEXT, false},
    {.key = "created", .type = VALUE_TEXT},
    {"note", "note", VALUE_TEXT, false},
};

void bookmarks_tabulate(struct result *result, const struct named_store *store)
{
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (item, &store->items) {
        struct bookmark bookmark = bookmark_of(item);
        const struct value row[LENGTH(columns)] = {
            value_of_text(item->name),
            value_of_text(bookmark_kind_name(bookmark.kind)),
            value_of(bookmark.span.start_ns),
            value_of(bookmark.span.end_ns),
            value_of(span_length(bookmark.span)),
            bookmark.first,
            value_of_text(document_get_text(item->document, "author", NULL)),
            value_of_text(document_get_text(item->document, "created", NULL)),
            value_of_text(stored_item_note(item)),
        };
        result_add_row(result, row, &(struct place){0, NONE, bookmark.span, NONE});
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct named_store store;
    if (!request_open_store(request, &store, STORE_BOOKMARKS, result, error))
        return false;
    bookmarks_tabulate(result, &store);
    if (!store.items.count)
        result_note(result, "no bookmarks; B in the viewer, or nsyscope bookmark add, makes one");
    named_store_close(&store);
    return true;
}

const struct command bookmark_list_command = {
    .name = "bookmark list",
    .shown_to = FRONT_MCP,
    .summary = "list the bookmarks in order of time",
    .ignores = COMMON_LOADING,
    .effect = EFFECT_READS,
    .input = INPUT_SESSION,
    .run = run,
};
