#include "cache/cache.h"
#include "base/date.h"
#include "command/registry.h"

static const struct column columns[] = {
    {"kind", "kind", VALUE_TEXT, false},      {"bytes", "size", VALUE_BYTES, false},
    {"used", "last used", VALUE_TEXT, false}, {"profile", "profile", VALUE_TEXT, false},
    {.key = "path", .type = VALUE_TEXT},
};

static void add_row(struct result *result, const struct cache_entry *entry)
{
    struct short_text date = date_local((time_t)(entry->used_ns / SECOND_NS));
    const struct value row[LENGTH(columns)] = {
        value_of_text(entry->kind),
        value_of(entry->bytes),
        value_of_text(*date.text ? date.text : NULL),
        value_of_text(entry->source),
        value_of_text(entry->path),
    };
    result_add_row(result, row, NULL);
}

static bool run_list(struct request *request, struct result *result, struct error *error)
{
    int64_t limit = 0;
    int64_t total = 0;
    (void)request;
    if (!cache_limit(&limit, error))
        return false;
    vec_cache entries = cache_list();
    result_set_columns(result, columns, LENGTH(columns));
    for (size_t i = entries.count; i-- > 0;) {
        total = number_add(total, entries.at[i].bytes);
        add_row(result, &entries.at[i]);
    }
    result_note(result, "%s used of %s (NSYSCOPE_CACHE_LIMIT); nsyscope cache clear empties it",
                number_bytes(total).text, number_bytes(limit).text);
    cache_list_free(&entries);
    return true;
}

static bool run_clear(struct request *request, struct result *result, struct error *error)
{
    int64_t total = 0;
    bool done = true;
    vec_cache entries = cache_list();
    (void)request;
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (entry, &entries) {
        total = number_add(total, entry->bytes);
        done = done && cache_remove(entry, error);
    }
    result_note(result, "removed %s, %s", number_of((int64_t)entries.count, "file").text,
                number_bytes(total).text);
    cache_list_free(&entries);
    return done;
}

const struct command cache_command = {
    .name = "cache",
    .summary = "list the cached files",
    .effect = EFFECT_READS,
    .input = INPUT_NONE,
    .run = run_list,
};

const struct command cache_list_command = {
    .name = "cache list",
    .summary = "list the cached files",
    .effect = EFFECT_READS,
    .input = INPUT_NONE,
    .run = run_list,
};

const struct command cache_clear_command = {
    .name = "cache clear",
    .summary = "remove all cached files",
    .ignores = COMMON_LIMIT,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_NONE,
    .run = run_clear,
};
