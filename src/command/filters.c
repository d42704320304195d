/* Named filters: saving the scope's, and listing them. */
#include "command/filters.h"

#include "command/registry.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},
    {"keeps", "keeps", VALUE_TEXT, false},
    {"author", "author", VALUE_TEXT, false},
    {.key = "created", .type = VALUE_TEXT},
};

bool filters_save(struct named_store *store, const char *name, const struct scope *scope,
                  struct error *error)
{
    if (!scope_is_filtered(scope))
        return error_usage(
            error, "there is no filter to save: set a pattern, a minimum duration, ranges or GPUs");
    json_t *content = json_object();
    store_filter(document_member(content, "filter"), scope);
    bool saved = named_store_add(store, name, content, error);
    json_decref(content);
    return saved;
}

void filters_tabulate(struct result *result, const struct named_store *store)
{
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (item, &store->items) {
        struct scope scope = {0};
        struct buffer keeps = {0};
        restore_filter(json_object_get(item->document, "filter"), NULL, &scope);
        scope_describe(&keeps, &scope);
        const struct value row[LENGTH(columns)] = {
            value_of_text(item->name),
            value_of_text(buffer_text(&keeps)),
            value_of_text(document_get_text(item->document, "author", NULL)),
            value_of_text(document_get_text(item->document, "created", NULL)),
        };
        result_add_row(result, row, NULL);
        buffer_free(&keeps);
        scope_free(&scope);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *name = request_text(request, "name", NULL);
    struct named_store store;
    if (!request_open_store(request, &store, STORE_FILTERS, result, error))
        return false;
    bool done = !name || filters_save(&store, name, &request->scope, error);
    if (!name)
        filters_tabulate(result, &store);
    if (name || !store.items.count)
        result_note(result, name ? "saved; use it with --named-filter"
                                 : "no named filters; filters save makes one");
    named_store_close(&store);
    return done;
}

static const struct parameter parameters[] = {
    {"name", PARAMETER_WORD, "NAME", .help = "the name to save it under"},
    {0},
};

const struct command filters_save_command = {
    .name = "filters save",
    .summary = "save the given filter flags under a name",
    .ignores = COMMON_TIME | COMMON_LIMIT,
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .part = PART_SUFFICES,
    .run = run,
};

const struct command filters_list_command = {
    .name = "filters list",
    .summary = "list the named filters",
    .ignores = COMMON_LOADING,
    .effect = EFFECT_READS,
    .input = INPUT_SESSION,
    .run = run,
};
