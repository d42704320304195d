#include "result/result.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 24 };

void result_free(struct result *result)
{
    vec_free(&result->cells);
    vec_free(&result->places);
    vec_free(&result->own_columns);
    vec_free(&result->fields);
    vec_text_free(&result->notes);
    vec_text_free(&result->warnings);
    vec_text_free(&result->owned);
    buffer_free(&result->page);
    *result = RESULT_EMPTY;
}

void result_set_columns(struct result *result, const struct column *columns, size_t count)
{
    result->columns = columns;
    result->column_count = count;
}

static size_t find_column(const struct result *result, const char *key)
{
    size_t i = 0;
    while (i < result->column_count &&
           !(result->columns[i].key && !strcmp(result->columns[i].key, key)))
        i++;
    return i;
}

void result_add_column(struct result *result, const char *name, enum value_type type)
{
    char *key = memory_text(name);
    for (int number = 2; find_column(result, key) < result->column_count; number++) {
        free(key);
        key = memory_format("%s_%d", name, number);
    }
    vec_push(&result->owned, key);
    vec_push(&result->own_columns, (struct column){key, key, type, false});
    result_set_columns(result, result->own_columns.at, result->own_columns.count);
}

void result_hide_column(struct result *result, const char *key)
{
    if (!result->own_columns.count)
        vec_append(&result->own_columns, result->columns, result->column_count);
    result->columns = result->own_columns.at;
    size_t index = find_column(result, key);
    if (index < result->own_columns.count)
        result->own_columns.at[index].title = NULL;
}

static struct value keep(struct result *result, enum value_type type, struct value value)
{
    if (value_type_is_text(value_type_of(type, value)) && value.known) {
        vec_push(&result->owned, memory_text(value.text));
        value.text = *vec_last(&result->owned);
    }
    return value;
}

bool result_wants_row(struct result *result)
{
    bool wanted = !result->stopped && result->row_count < result->limit;
    result->rows_left_out += !wanted;
    return wanted;
}

void result_add_row(struct result *result, const struct value *row, const struct place *place)
{
    if (!result_wants_row(result))
        return;
    if (result->sink) {
        result->stopped = !result->sink(result->sink_context, result, row);
    } else {
        for (size_t i = 0; i < result->column_count; i++)
            vec_push(&result->cells, keep(result, result->columns[i].type, row[i]));
        if (place)
            vec_push(&result->places, *place);
    }
    result->row_count++;
}

void result_add_field(struct result *result, const char *group, struct column column,
                      struct value value)
{
    vec_push(&result->fields,
             (struct field){group, column, keep(result, column.type, value), FIELD_MEMBER});
}

void result_note(struct result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&result->notes, memory_vformat(format, arguments));
    va_end(arguments);
}

void result_warn(struct result *result, const char *warning)
{
    vec_text_add_once(&result->warnings, warning, strlen(warning));
}

struct value result_value(const struct result *result, size_t row, const char *key)
{
    size_t column = find_column(result, key);
    return column < result->column_count ? result_row(result, row)[column] : UNKNOWN;
}

const char *result_title(const struct result *result, size_t column)
{
    const struct column *own = &result->columns[column];
    if (value_type_is_long(own->type))
        return NULL;
    return result->show_ranks && own->key && !strcmp(own->key, "rank") ? own->key : own->title;
}

void value_add_readable(struct buffer *out, enum value_type type, struct value value)
{
    if (!value.known) {
        buffer_add(out, "–");
        return;
    }
    switch (value_type_of(type, value)) {
    case VALUE_TEXT:
    case VALUE_CHART:
    case VALUE_PROSE:
    case VALUE_CODE:
    case VALUE_ANY:
        buffer_add(out, value.text);
        break;
    case VALUE_ID:
        buffer_format(out, "%" PRId64, value.integer);
        break;
    case VALUE_COUNT:
        buffer_add(out, number_count(value.integer).text);
        break;
    case VALUE_DURATION:
        buffer_add(out, duration_text(value.integer).text);
        break;
    case VALUE_DELTA:
        buffer_format(out, "%s%s", value.integer > 0 ? "+" : "", duration_text(value.integer).text);
        break;
    case VALUE_CHANGE:
        buffer_add(out, number_change(value.real).text);
        break;
    case VALUE_TIME:
        buffer_add(out, duration_text_in(value.integer, SECOND_NS, MICROSECOND_NS).text);
        break;
    case VALUE_BYTES:
        buffer_add(out, number_bytes(value.integer).text);
        break;
    case VALUE_SHARE:
        buffer_add(out, number_percent(value.real).text);
        break;
    case VALUE_FLAG:
        buffer_add(out, value.integer ? "yes" : "");
        break;
    case VALUE_LARGE:
        buffer_add(out, number_bytes(value.integer).text);
        buffer_cut(out, out->count - (llabs(value.integer) < 1000 ? strlen(" B") : strlen("B")));
        break;
    case VALUE_RATE:
        buffer_format(out, "%s/s", number_bytes(value.integer).text);
        break;
    case VALUE_REAL:
        buffer_format(out, "%.*g",
                      type == VALUE_ANY         ? 15
                      : fabs(value.real) < 1000 ? 3
                                                : 6,
                      value.real);
        break;
    case VALUE_TENTHS:
        buffer_format(out, "%.1f", value.real);
        break;
    case VALUE_MEAN_DURATION:
        buffer_add(out, duration_text(number_rounded(value.real)).text);
        break;
    case VALUE_MEGABYTES:
        buffer_add(out, number_bytes(number_rounded(value.real * 1e6)).text);
        break;
    }
}

void result_add_readable(struct buffer *out, const struct result *result, const struct value *row,
                         size_t column)
{
    int64_t indent = 0;
    for (size_t i = 0; i < column && result->columns[column].type == VALUE_TEXT; i++) {
        if (result->columns[i].indents)
            indent = row[i].integer;
        else if (result->columns[i].type == VALUE_TEXT)
            indent = 0;
    }
    if (indent > DEEPEST_INDENT)
        buffer_format(out, "%*" PRId64 " ", 2 * DEEPEST_INDENT - 1, indent);
    else
        buffer_format(out, "%*s", 2 * (int)indent, "");
    value_add_readable(out, result->columns[column].type, row[column]);
}

void result_add_list(struct result *result, const char *key)
{
    vec_push(&result->fields, (struct field){.group = key, .place = FIELD_LIST});
}

void result_add_item(struct result *result, const char *list, const struct column *columns,
                     const struct value *values, size_t count)
{
    vec_push(&result->fields, (struct field){.group = list, .place = FIELD_ITEM});
    for (size_t i = 0; i < count; i++)
        result_add_field(result, list,
                         (struct column){.key = columns[i].key, .type = columns[i].type},
                         values[i]);
}
