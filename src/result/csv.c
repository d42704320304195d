/* RFC 4180, with LF line ends. An unknown value is an empty cell. */

#include "base/text.h"
#include "formats.h"

/* A spreadsheet would take it for a formula, also after spaces. */
static bool is_formula(const char *text)
{
    char first = text[strspn(text, " ")];
    return first && strchr("=+-@\t\r", first);
}

static void add_odd_text(struct buffer *out, const char *text)
{
    /* Line breaks and tabs are data. Any other control character could drive a terminal. */
    struct buffer valid = {0};
    struct buffer cell = {0};
    text_add_valid(&valid, text);
    if (is_formula(text))
        buffer_add(&cell, "'");
    for (const char *c = buffer_text(&valid); *c; c++) {
        uint8_t byte = (uint8_t)*c;
        if (byte == 0xC2 && (uint8_t)c[1] < 0xA0)
            buffer_format(&cell, "\\x%02x", (uint8_t) * ++c);
        else if ((byte < ' ' && !strchr("\t\r\n", byte)) || byte == 0x7F)
            buffer_format(&cell, "\\x%02x", byte);
        else
            buffer_add_bytes(&cell, byte == '"' ? "\"\"" : c, byte == '"' ? 2 : 1);
    }
    const char *quote = strpbrk(buffer_text(&cell), ",\"\r\n") ? "\"" : "";
    buffer_add(out, quote);
    buffer_add(out, buffer_text(&cell));
    buffer_add(out, quote);
    buffer_free(&valid);
    buffer_free(&cell);
}

static void add_text(struct buffer *out, const char *text)
{
    size_t length = strlen(text);
    if (is_formula(text) || !text_is_plain(text, length, '"', '"')) {
        add_odd_text(out, text);
        return;
    }
    size_t quotes = memchr(text, ',', length) != NULL;
    buffer_add_bytes(out, "\"", quotes);
    buffer_add_bytes(out, text, length);
    buffer_add_bytes(out, "\"", quotes);
}

/* The header where `row` is NULL. */
static void add_row(struct buffer *out, const struct result *result, const struct value *row,
                    bool is_first)
{
    (void)is_first;
    size_t cells = 0;
    for (size_t i = 0; i < result->column_count; i++) {
        const struct column *column = &result->columns[i];
        if (!column->key)
            continue;
        buffer_add_bytes(out, ",", cells++ > 0);
        if (!row)
            add_text(out, column->key);
        else if (row[i].known && value_type_is_text(value_type_of(column->type, row[i])))
            add_text(out, row[i].text);
        else if (row[i].known)
            value_add_exact(out, column->type, row[i]);
    }
    buffer_add_bytes(out, "\n", cells > 0);
}

static void add_header(struct buffer *out, const struct result *result)
{
    add_row(out, result, NULL, true);
}

const struct format_parts csv_parts = {add_header, add_row, NULL};
