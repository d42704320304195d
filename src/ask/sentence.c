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

void sentence_add(struct buffer *out, const char *pattern, const json_t *row)
{
    for (const char *open = NULL; (open = strchr(pattern, '{'));) {
        size_t length = strcspn(open, "}");
        char *key = memory_text_part(open + 1, length - 1);
        buffer_add_bytes(out, pattern, (size_t)(open - pattern));
        add_value(out, key, json_object_get(row, key));
        free(key);
        pattern = open + length + 1;
    }
    buffer_add(out, pattern);
}
