/* What the cells of a column of text read as. */
#include "texts.h"

#include "base/abbreviate.h"
#include "base/text.h"

/* With fewer cells than this, a name cannot keep both its start and a difference. */
enum { NARROWEST_NAME = 8 };

static bool is_prose(const struct result *result, size_t column)
{
    static const char *const titles[] = {"advice",   "annotation", "finding", "gives",
                                         "headline", "holds",      "message", "note",
                                         "query",    "remark",     "verdict", "what"};
    for (size_t i = 0; i < LENGTH(titles); i++)
        if (!strcmp(result_title(result, column), titles[i]))
            return true;
    return false;
}

/* The signature behind a cell of the column "short_name", or NULL. */
static const char *signature_of(const struct result *result, const struct value *row, size_t column)
{
    const struct column *own = &result->columns[column];
    if (!column || !own->key || strcmp(own->key, "short_name") != 0 || own[-1].title ||
        own[-1].type != VALUE_TEXT || !row[column - 1].known)
        return NULL;
    const char *name = row[column - 1].text;
    bool is_signature =
        text_starts_with(name, "_Z") || (*name && strchr(">)", name[strlen(name) - 1]));
    return is_signature ? name : NULL;
}

static void add_key(struct buffer *key, const struct result *result, const struct value *row,
                    size_t column)
{
    const char *signature = signature_of(result, row, column);
    result_add_readable(key, result, row, column);
    if (signature) {
        buffer_add_bytes(key, "", 1);
        buffer_add(key, signature);
    }
}

/* Some of a column's texts that are compared with each other, each with the id of its key. */
struct peers {
    struct interner names;
    vec_u32 ids;
};

static void peers_add(struct peers *peers, const char *name, uint32_t id)
{
    if (intern_text(&peers->names, name) == peers->ids.count)
        vec_push(&peers->ids, id);
}

static void peers_free(struct peers *peers)
{
    intern_free(&peers->names);
    vec_free(&peers->ids);
}

static void tell_variants_apart(struct column_texts *texts, const struct peers *variants)
{
    vec_text differences = {0};
    abbreviate_to_differences(&differences, &variants->names);
    for (size_t i = 0; i < differences.count; i++)
        abbreviate_insert_difference(&texts->whole.at[variants->ids.at[i]], differences.at[i]);
    vec_text_free(&differences);
}

void column_texts_gather(struct column_texts *texts, const struct result *result, size_t column)
{
    MAP(struct peers) by_short_name = {0};
    struct buffer key = {0};
    for (size_t row = 0; row < result->row_count; row++) {
        buffer_cut(&key, 0);
        add_key(&key, result, result_row(result, row), column);
        const char *text = buffer_text(&key);
        uint32_t id = intern(&texts->keys, text, key.count);
        if (id < texts->whole.count)
            continue;
        vec_push(&texts->whole, memory_text(text));
        size_t length = strlen(text);
        if (length < key.count)
            peers_add(map_at(&by_short_name, text, length, (struct peers){0}), text + length + 1,
                      id);
    }
    vec_each (variants, &by_short_name) {
        if (variants->ids.count > 1)
            tell_variants_apart(texts, variants);
        peers_free(variants);
    }
    map_free(&by_short_name);
    buffer_free(&key);
}

static void cut_level(struct column_texts *texts, const struct peers *level, int width, bool ascii)
{
    int indent = (int)strspn(texts->whole.at[level->ids.at[0]], " ");
    if (width - indent < NARROWEST_NAME)
        return;
    vec_text names = {0};
    abbreviate_all(&names, &level->names, width - indent, ascii);
    for (size_t i = 0; i < names.count; i++)
        texts->cut.at[level->ids.at[i]] = memory_format("%*s%s", indent, "", names.at[i]);
    vec_text_free(&names);
}

void column_texts_cut(struct column_texts *texts, const struct result *result, size_t column,
                      int width, bool ascii)
{
    if (is_prose(result, column))
        return;
    /* Each level of a tree has a width of its own. */
    MAP(struct peers) by_indent = {0};
    for (uint32_t id = 0; id < texts->whole.count; id++) {
        size_t indent = strspn(texts->whole.at[id], " ");
        peers_add(map_at(&by_indent, &indent, sizeof indent, (struct peers){0}),
                  texts->whole.at[id] + indent, id);
    }
    vec_zeroed(&texts->cut, texts->whole.count);
    vec_each (level, &by_indent) {
        cut_level(texts, level, width, ascii);
        peers_free(level);
    }
    map_free(&by_indent);
}

static void add_text(struct buffer *out, const struct column_texts *texts,
                     const struct result *result, const struct value *row, size_t column, bool cut)
{
    size_t start = out->count;
    add_key(out, result, row, column);
    uint32_t id = intern_find(&texts->keys, buffer_text(out) + start, out->count - start);
    if (id == NONE)
        return;
    buffer_cut(out, start);
    buffer_add(out, cut && texts->cut.count && texts->cut.at[id] ? texts->cut.at[id]
                                                                 : texts->whole.at[id]);
}

void cells_add_whole(struct buffer *out, const struct cells *cells, const struct result *result,
                     const struct value *row, size_t column)
{
    add_text(out, &cells->columns.at[column], result, row, column, false);
}

void cells_add_fitted(struct buffer *out, const struct cells *cells, const struct result *result,
                      const struct value *row, size_t column)
{
    add_text(out, &cells->columns.at[column], result, row, column, true);
}

void cells_free(struct cells *cells)
{
    vec_each (texts, &cells->columns) {
        intern_free(&texts->keys);
        vec_text_free(&texts->whole);
        vec_text_free(&texts->cut);
    }
    vec_free(&cells->columns);
    free(cells->widths);
    *cells = (struct cells){0};
}
