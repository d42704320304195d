#include "base/buffer.h"

#include <ctype.h>
#include <unistr.h>

void buffer_add_character(struct buffer *buffer, uint32_t code_point)
{
    uint8_t bytes[6];
    int length = u8_uctomb(bytes, code_point, sizeof bytes);
    if (length > 0)
        buffer_add_bytes(buffer, (const char *)bytes, (size_t)length);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    buffer_add(buffer, text);
    free(text);
}

void buffer_add_decimal(struct buffer *buffer, int64_t units, int decimals)
{
    enum { ROOM = 32 };
    uint64_t rest = units < 0 ? 0 - (uint64_t)units : (uint64_t)units;
    int digits = 1;
    for (uint64_t next = 10; digits < 19 && rest >= next; next *= 10)
        digits++;
    vec_reserve(buffer, buffer->count + ROOM);
    buffer->count +=
        (size_t)((units < 0) + (digits > decimals ? digits : decimals + 1) + (decimals > 0));
    char *at = buffer->at + buffer->count;
    *at = '\0';
    for (int place = 0; place < decimals; place++, rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (decimals)
        *--at = '.';
    for (; rest >= 100; rest /= 100) {
        *--at = (char)('0' + (unsigned)(rest % 100) % 10);
        *--at = (char)('0' + (unsigned)(rest % 100) / 10);
    }
    *--at = (char)('0' + rest % 10);
    if (rest >= 10)
        *--at = (char)('0' + rest / 10);
    if (units < 0)
        *--at = '-';
}

void buffer_separate(struct buffer *buffer, const char *separator)
{
    if (buffer->count)
        buffer_add(buffer, separator);
}

void buffer_add_item(struct buffer *buffer, const char *separator, const char *text)
{
    buffer_separate(buffer, separator);
    buffer_add(buffer, text);
}

void buffer_add_shell_word(struct buffer *buffer, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+./:,@%", *c) ||
                          (*c == '=' && *word == '-'));
    if (plain) {
        buffer_add(buffer, word);
        return;
    }
    buffer_add(buffer, "'");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            buffer_add(buffer, "'\\''");
        else
            buffer_add_bytes(buffer, c, 1);
    }
    buffer_add(buffer, "'");
}

void buffer_cut(struct buffer *buffer, size_t count)
{
    if (count < buffer->count) {
        buffer->count = count;
        buffer->at[count] = '\0';
    }
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->at ? buffer->at : memory_text("");
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer)
{
    vec_free(buffer);
}

void buffer_add_argument(struct buffer *line, const char *word)
{
    if (line->count && *vec_last(line) != ' ')
        buffer_add(line, " ");
    buffer_add_shell_word(line, word);
}

void buffer_add_arguments(struct buffer *line, const vec_text *words)
{
    vec_each (word, words)
        buffer_add_argument(line, *word);
}
