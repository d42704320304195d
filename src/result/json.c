/* One object: the version, the rows one to a line, the fields, and the notes. */
#include "base/document.h"
#include "formats.h"

enum { OUTPUT_VERSION = 1 };

static json_t *to_json(enum value_type type, struct value value)
{
    if (!value.known)
        return json_null();
    switch (type) {
    case VALUE_TEXT:
        return document_text(value.text);
    case VALUE_SHARE:
        return json_real(value.real);
    case VALUE_FLAG:
        return json_boolean(value.integer);
    default:
        return json_integer(value.integer);
    }
}

static int take_bytes(const char *bytes, size_t count, void *out)
{
    buffer_add_bytes(out, bytes, count);
    return 0;
}

/* Releases `json`. */
static void add_json(struct buffer *out, json_t *json, size_t flags)
{
    /* ASCII only, so that no C1 control or bidirectional mark reaches a terminal. */
    if (json_dump_callback(json, take_bytes, out,
                           flags | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9)) != 0)
        memory_exhausted();
    json_decref(json);
}

static void add_opening(struct buffer *out, const struct result *result)
{
    (void)result;
    buffer_format(out, "{\"version\": %d, \"rows\": [", OUTPUT_VERSION);
}

static void add_row(struct buffer *out, const struct result *result, const struct value *row,
                    bool is_first)
{
    json_t *object = json_object();
    for (size_t i = 0; i < result->column_count; i++)
        json_object_set_new_nocheck(object, result->columns[i].key,
                                    to_json(result->columns[i].type, row[i]));
    buffer_add(out, is_first ? "\n" : ",\n");
    add_json(out, object, 0);
}

static void add_closing(struct buffer *out, const struct result *result)
{
    json_t *rest = json_object();
    json_t *notes = json_array();
    vec_each (field, &result->fields)
        json_object_set_new(field->group ? document_member(rest, field->group) : rest,
                            field->column.key, to_json(field->column.type, field->value));
    if (result->page.count)
        json_object_set_new(rest, "text", document_text(result->page.at));
    vec_each (note, &result->notes)
        json_array_append_new(notes, document_text(*note));
    vec_each (warning, &result->warnings)
        json_array_append_new(notes, document_text(*warning));
    json_object_set_new(rest, "notes", notes);
    buffer_add(out, result->row_count ? "\n], " : "], ");
    add_json(out, rest, JSON_EMBED);
    buffer_add(out, "}\n");
}

const struct format_parts json_parts = {add_opening, add_row, add_closing};
