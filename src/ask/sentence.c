/* A row of a report as a sentence. The key of a value tells its unit. */
#include "base/file.h"
#include "inquiry.h"

enum value_type value_type_of_key(const char *key)
{
    if (file_has_suffix(key, "_ns") || !strcmp(key, "ns"))
        return VALUE_DURATION;
    if (strstr(key, "bytes"))
        return strstr(key, "second") ? VALUE_RATE : VALUE_BYTES;
    if (strstr(key, "share") || !strcmp(key, "occupancy") || !strcmp(key, "mfu"))
        return VALUE_SHARE;
    return VALUE_COUNT;
}

static void add_value(struct buffer *out, const char *key, const json_t *value)
{
    enum value_type type = value_type_of_key(key);
    double number = json_number_value(value);
    if (json_is_number(value))
        value_add_readable(out, type,
                           type == VALUE_SHARE ? value_of_real(number)
                                               : value_of(number_rounded(number)));
    else
        buffer_add(out, json_is_string(value) ? json_string_value(value) : "unknown");
}

/* The first {key} in `pattern`; to be freed. */
static char *key_in(const char *pattern)
{
    const char *start = strchr(pattern, '{') + 1;
    return memory_text_part(start, strcspn(start, "}"));
}

void sentence_add(struct buffer *out, const char *pattern, const json_t *row)
{
    for (const char *open = NULL; (open = strpbrk(pattern, "{[]"));) {
        char *key = *open == ']' ? memory_text("") : key_in(open);
        const json_t *value = json_object_get(row, key);
        buffer_add_bytes(out, pattern, (size_t)(open - pattern));
        if (*open == '{')
            add_value(out, key, value);
        else if (*open == '[' && (!value || json_is_null(value)))
            open = strchr(open, ']');
        pattern = (*open == '{' ? strchr(open, '}') : open) + 1;
        free(key);
    }
    buffer_add(out, pattern);
}
