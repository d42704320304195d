/* A row of a report as a sentence. The key of a value tells its unit. */
#include "base/file.h"
#include "inquiry.h"

static void add_value(struct buffer *out, const char *key, const json_t *value)
{
    int64_t whole = number_rounded(json_number_value(value));
    if (json_is_string(value))
        buffer_add(out, json_string_value(value));
    else if (!json_is_number(value))
        buffer_add(out, "unknown");
    else if (file_has_suffix(key, "_ns"))
        buffer_add(out, duration_text(whole).text);
    else if (strstr(key, "share"))
        buffer_add(out, number_percent(json_number_value(value)).text);
    else if (strstr(key, "bytes"))
        buffer_format(out, "%s%s", number_bytes(whole).text, strstr(key, "second") ? "/s" : "");
    else
        buffer_add(out, number_count(whole).text);
}

/* The first that `pattern` has; to be freed. */
static char *key_in(const char *pattern)
{
    const char *start = strchr(pattern, '{') + 1;
    return memory_text_part(start, strcspn(start, "}"));
}

void sentence_add(struct buffer *out, const char *pattern, const json_t *row)
{
    for (const char *open = NULL; (open = strpbrk(pattern, "{[]"));) {
        char *key = *open == ']' ? NULL : key_in(open);
        const json_t *value = key ? json_object_get(row, key) : NULL;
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
