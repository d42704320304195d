/* RFC 4180, with LF line ends. An unknown value is an empty cell. */
#include <inttypes.h>

#include "base/text.h"
#include "formats.h"

static void add_text(struct buffer *out, const char *text)
{
    /* Line breaks and tabs are data. Any other control character could drive a terminal. */
    struct buffer valid = {0};
    struct buffer cell = {0};
    text_add_valid(&valid, text);
    if (*text && strchr("=+-@\t\r", *text))
        buffer_add(&cell, "'"); /* a spreadsheet would take it for a formula */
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

static void add_header(struct buffer *out, const struct result *result)
{
    for (size_t i = 0; i < result->column_count; i++) {
        add_text(out, result->columns[i].key);
        buffer_add(out, i + 1 < result->column_count ? "," : "\n");
    }
}

static void add_row(struct buffer *out, const struct result *result, const struct value *row,
                    bool is_first)
{
    (void)is_first;
    for (size_t i = 0; i < result->column_count; i++) {
        enum value_type type = result->columns[i].type;
        if (row[i].known && type == VALUE_TEXT)
            add_text(out, row[i].text);
        else if (row[i].known && type == VALUE_SHARE)
            buffer_format(out, "%.6g", row[i].real);
        else if (row[i].known && type == VALUE_FLAG)
            buffer_add(out, row[i].integer ? "true" : "false");
        else if (row[i].known)
            buffer_format(out, "%" PRId64, row[i].integer);
        buffer_add(out, i + 1 < result->column_count ? "," : "\n");
    }
}

static void add_nothing(struct buffer *out, const struct result *result)
{
    (void)out, (void)result;
}

const struct format_parts csv_parts = {add_header, add_row, add_nothing};
