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

static bool run(struct request *request, struct result *result, struct error *error)
{
    bool clears = request->command == &cache_clear_command;
    int64_t limit = 0;
    int64_t total = 0;
    bool done = clears || cache_limit(&limit, error);
    vec_cache entries = cache_list();
    result_set_columns(result, columns, LENGTH(columns));
    for (size_t i = entries.count; done && i-- > 0;) {
        total = number_add(total, entries.at[i].bytes);
        if (clears)
            done = cache_remove(&entries.at[i], error);
        else
            add_row(result, &entries.at[i]);
    }
    if (clears)
        result_note(result, "removed %s, %s", number_of((int64_t)entries.count, "file").text,
                    number_bytes(total).text);
    else
        result_note(result, "%s used of %s (NSYSCOPE_CACHE_LIMIT); nsyscope cache clear empties it",
                    number_bytes(total).text, number_bytes(limit).text);
    cache_list_free(&entries);
    return done;
}

const struct command cache_command = {
    .name = "cache",
    .summary = "the cached indexes and exports",
    .effect = EFFECT_READS,
    .input = INPUT_NONE,
    .run = run,
};

const struct command cache_list_command = {
    .name = "cache list",
    .summary = "the same",
    .effect = EFFECT_READS,
    .input = INPUT_NONE,
    .run = run,
};

const struct command cache_clear_command = {
    .name = "cache clear",
    .summary = "remove them all",
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_NONE,
    .run = run,
};
