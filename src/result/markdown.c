/* GitHub's flavour: fields as a list, rows as a table, notes as quotes. */
#include <ctype.h>

#include "base/text.h"
#include "formats.h"

void markdown_add_text(struct buffer *out, const char *text)
{
    struct buffer clean = {0};
    text_add_clean(&clean, text, false);
    const char *start = buffer_text(&clean);
    const char *first = start + strspn(start, " ");
    for (const char *c = start; c < first; c++)
        buffer_add(out, "&nbsp;");
    for (const char *c = first; *c; c++) {
        bool inside_word =
            c > first && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        bool starts_block = c == first && strchr("#+-=", *c) && !isdigit((unsigned char)c[1]);
        if (*c == '<' || *c == '>' || *c == '&')
            buffer_add(out, *c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;");
        else if (starts_block || (strchr("\\`*_[]|~$", *c) && !(*c == '_' && inside_word)))
            buffer_format(out, "\\%c", *c);
        else
            buffer_add_bytes(out, c, 1);
    }
    buffer_free(&clean);
}

static void add_fields(struct buffer *out, const struct result *result)
{
    size_t before = out->count;
    vec_each (field, &result->fields) {
        if (!field->column.title)
            continue;
        struct buffer text = {0};
        value_add_readable(&text, field->column.type, field->value);
        buffer_format(out, "- **%s**: ", field->column.title);
        markdown_add_text(out, field->value.known ? buffer_text(&text) : "unknown");
        buffer_add(out, "\n");
        buffer_free(&text);
    }
    if (out->count > before)
        buffer_add(out, "\n");
}

static const char *title_of(const struct result *result, size_t column)
{
    const struct column *own = &result->columns[column];
    return value_type_is_long(own->type) ? own->title : result_title(result, column);
}

static void add_header(struct buffer *out, const struct result *result)
{
    for (size_t i = 0; i < result->column_count; i++) {
        if (title_of(result, i)) {
            buffer_add(out, "| ");
            markdown_add_text(out, title_of(result, i));
            buffer_add(out, " ");
        }
    }
    buffer_add(out, "|\n");
    for (size_t i = 0; i < result->column_count; i++)
        if (title_of(result, i))
            buffer_add(out, value_type_is_text(result->columns[i].type) ||
                                    result->columns[i].type == VALUE_ANY
                                ? "|---"
                                : "|--:");
    buffer_add(out, "|\n");
}

static void add_row(struct buffer *out, const struct result *result, const struct value *row,
                    bool is_first)
{
    struct buffer text = {0};
    if (is_first)
        add_header(out, result);
    for (size_t i = 0; i < result->column_count; i++) {
        if (!title_of(result, i))
            continue;
        buffer_cut(&text, 0);
        result_add_readable(&text, result, row, i);
        buffer_add(out, "| ");
        markdown_add_text(out, buffer_text(&text));
        buffer_add(out, " ");
    }
    buffer_add(out, "|\n");
    buffer_free(&text);
}

static void add_notes(struct buffer *out, const struct result *result)
{
    vec_each (note, &result->notes) {
        buffer_add(out, "\n> ");
        markdown_add_text(out, *note);
        buffer_add(out, "\n");
    }
}

const struct format_parts markdown_parts = {add_fields, add_row, add_notes};
