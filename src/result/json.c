/* One object: the version, the rows one to a line, the fields, and the notes. */
#include "base/document.h"
#include "formats.h"

enum { OUTPUT_VERSION = 1 };

static json_t *to_json(enum value_type declared, struct value value)
{
    enum value_type type = value_type_of(declared, value);
    if (!value.known)
        return json_null();
    if (value_type_is_text(type))
        return document_text(value.text);
    if (!value_type_is_real(type))
        return type == VALUE_FLAG ? json_boolean(value.integer) : json_integer(value.integer);
    /* A real has the same digits in every format and front end. */
    struct buffer digits = {0};
    value_add_exact(&digits, declared, value);
    json_t *real = json_real(strtod(digits.at, NULL));
    buffer_free(&digits);
    return real;
}

json_t *result_row_to_json(const struct result *result, size_t row)
{
    json_t *object = json_object();
    for (size_t i = 0; i < result->column_count; i++)
        if (result->columns[i].key)
            json_object_set_new(object, result->columns[i].key,
                                to_json(result->columns[i].type, result_row(result, row)[i]));
    return object;
}

static void add_opening(struct buffer *out, const struct result *result)
{
    (void)result;
    buffer_format(out, "{\"version\": %d, \"rows\": [", OUTPUT_VERSION);
}

static void add_row(struct buffer *out, const struct result *result, const struct value *row,
                    bool is_first)
{
    buffer_add(out, is_first ? "\n{" : ",\n{");
    for (size_t i = 0, members = 0; i < result->column_count; i++) {
        const struct column *column = &result->columns[i];
        if (!column->key)
            continue;
        buffer_add(out, members++ ? ", " : "");
        document_add_text(out, column->key);
        buffer_add(out, ": ");
        if (!row[i].known)
            buffer_add(out, "null");
        else if (value_type_is_text(value_type_of(column->type, row[i])))
            document_add_text(out, row[i].text);
        else
            value_add_exact(out, column->type, row[i]);
    }
    buffer_add(out, "}");
}

static void add_field(json_t *top, const struct field *field)
{
    json_t *list = field->group ? json_object_get(top, field->group) : NULL;
    if (field->place == FIELD_LIST)
        json_object_set_new(top, field->group, json_array());
    else if (field->place == FIELD_ITEM)
        json_array_append_new(list, json_object());
    if (!field->column.key)
        return;
    json_t *holder = top;
    if (json_is_array(list))
        holder = json_array_get(list, json_array_size(list) - 1);
    else if (field->group)
        holder = document_member(top, field->group);
    json_object_set_new(holder, field->column.key, to_json(field->column.type, field->value));
}

/* The fields, the page's text if there is any, and the notes. */
static void add_rest(json_t *top, const struct result *result, const char *text)
{
    vec_each (field, &result->fields)
        add_field(top, field);
    if (text)
        json_object_set_new(top, "text", document_text(text));
    json_object_set_new(top, "notes", document_texts(&result->notes));
}

json_t *result_to_json(const struct result *result, json_t *rows)
{
    json_t *top = json_pack("{siso}", "version", OUTPUT_VERSION, "rows", rows);
    add_rest(top, result, NULL);
    return top;
}

static void add_closing(struct buffer *out, const struct result *result)
{
    json_t *rest = json_object();
    add_rest(rest, result, result->page.count ? result->page.at : NULL);
    vec_each (warning, &result->warnings)
        json_array_append_new(json_object_get(rest, "notes"), document_text(*warning));
    buffer_add(out, result->row_count ? "\n], " : "], ");
    document_add(out, rest, JSON_EMBED | JSON_REAL_PRECISION(9));
    buffer_add(out, "}\n");
}

const struct format_parts json_parts = {add_opening, add_row, add_closing};
