#include "result/result.h"

#include <inttypes.h>

#include "base/text.h"

enum { DEEPEST_INDENT = 24, NARROWEST_TEXT = 12 };

void result_init(struct result *result)
{
    *result = (struct result){.limit = SIZE_MAX};
}

void result_free(struct result *result)
{
    vec_free(&result->cells);
    vec_free(&result->places);
    vec_free(&result->fields);
    vec_text_free(&result->notes);
    vec_text_free(&result->warnings);
    vec_text_free(&result->owned);
    buffer_free(&result->page);
    result_init(result);
}

void result_set_columns(struct result *result, const struct column *columns, size_t count)
{
    result->columns = columns;
    result->column_count = count;
}

static struct value keep(struct result *result, enum value_type type, struct value value)
{
    if (type == VALUE_TEXT && value.known) {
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
    vec_push(&result->fields, (struct field){group, column, keep(result, column.type, value)});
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
    vec_push(&result->warnings, memory_text(warning));
}

struct value result_value(const struct result *result, size_t row, const char *key)
{
    for (size_t i = 0; i < result->column_count; i++)
        if (!strcmp(result->columns[i].key, key))
            return result_row(result, row)[i];
    return UNKNOWN;
}

const char *result_title(const struct result *result, size_t column)
{
    const struct column *own = &result->columns[column];
    return result->show_ranks && !strcmp(own->key, "rank") ? own->key : own->title;
}

void value_add_readable(struct buffer *out, enum value_type type, struct value value)
{
    if (!value.known) {
        buffer_add(out, "–");
        return;
    }
    switch (type) {
    case VALUE_TEXT:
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

void result_measure(const struct result *result, int width, bool ascii, int *widths)
{
    struct buffer text = {0};
    int total = -COLUMN_GAP;
    for (size_t i = 0; i < result->column_count; i++) {
        const char *title = result_title(result, i);
        bool says_something = false;
        widths[i] = title ? text_width(title, ascii) : 0;
        for (size_t row = 0; title && row < result->row_count; row++) {
            buffer_cut(&text, 0);
            result_add_readable(&text, result, result_row(result, row), i);
            int own = text_width(buffer_text(&text), ascii);
            widths[i] = MAX(widths[i], own);
            says_something = says_something || own > 0;
        }
        widths[i] = says_something ? widths[i] : 0;
        total += widths[i] ? widths[i] + COLUMN_GAP : 0;
    }
    buffer_free(&text);

    for (; total > width; total--) {
        int *widest = NULL;
        int most = 0;
        for (size_t i = 0; i < result->column_count; i++) {
            /* Names tell the rows apart, so they keep twice the width of other text. */
            bool is_name = widths[i] && !strcmp(result_title(result, i), "name");
            int claim = is_name ? widths[i] / 2 : widths[i];
            if (result->columns[i].type == VALUE_TEXT && widths[i] > NARROWEST_TEXT &&
                claim > most) {
                widest = &widths[i];
                most = claim;
            }
        }
        if (!widest)
            break;
        --*widest;
    }
}
