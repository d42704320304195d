/* A string that grows. A zeroed one is empty. */
#pragma once

#include "base/vec.h"

struct buffer {
    char *at;
    size_t count;
    size_t capacity;
};

static inline void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t count)
{
    if (!count)
        return;
    vec_reserve(buffer, buffer->count + count + 1);
    char *end = buffer->at + buffer->count;
    buffer->count += count;
    memcpy(end, bytes, count);
    end[count] = '\0';
}

static inline void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

static inline struct buffer buffer_of(const char *text)
{
    struct buffer buffer = {0};
    buffer_add(&buffer, text);
    return buffer;
}

void buffer_add_character(struct buffer *buffer, uint32_t code_point);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF(2);

/* `units` of the last of `decimals` places: 1250 and 3 give "1.250". Far quicker than a format. */
void buffer_add_decimal(struct buffer *buffer, int64_t units, int decimals);

/* Adds `separator` unless the buffer is empty. */
void buffer_separate(struct buffer *buffer, const char *separator);

/* The same, and then `text`. */
void buffer_add_item(struct buffer *buffer, const char *separator, const char *text);

/* Adds `word` so that a POSIX shell reads it back as one word. */
void buffer_add_shell_word(struct buffer *buffer, const char *word);

/* The same for a command line, with a space before each word unless one is there. */
void buffer_add_argument(struct buffer *line, const char *word);
void buffer_add_arguments(struct buffer *line, const vec_text *words);

/* Cuts the text to its first `count` bytes. */
void buffer_cut(struct buffer *buffer, size_t count);

static inline const char *buffer_text(const struct buffer *buffer)
{
    return buffer->count ? buffer->at : "";
}

/* Gives the text to the caller, who frees it, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
