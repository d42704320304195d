#include "mend.h"

#include <ctype.h>

#include "record.h"

static const char *after_spaces(const char *at, const char *end)
{
    while (at < end && isspace((unsigned char)*at))
        at++;
    return at;
}

static bool is_among(const char *at, const char *end, const char *signs)
{
    return at < end && *at && strchr(signs, *at);
}

/* Whether a key and its colon begin here. */
static bool is_key(const char *at, const char *end)
{
    const char *close =
        is_among(at, end, "\"") ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
    return close && is_among(after_spaces(close + 1, end), end, ":");
}

enum place { IN_KEY, IN_MEMBER, IN_LIST };

/* A quote ends a string only if what follows can follow one there. */
static bool ends_string(const char *quote, const char *end, enum place place)
{
    const char *next = after_spaces(quote + 1, end);
    if (next == end || place == IN_KEY)
        return true;
    if (*next != ',')
        return *next == (place == IN_LIST ? ']' : '}') &&
               (after_spaces(next + 1, end) == end ||
                is_among(after_spaces(next + 1, end), end, ",]}"));
    next = after_spaces(next + 1, end);
    return place == IN_LIST ? is_among(next, end, "\"[{]-0123456789")
                            : is_key(next, end) || is_among(next, end, "}");
}

/* A Windows path has "\t" and "\n" too, so one false escape makes all backslashes plain. */
static bool has_false_escape(const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at != '\\')
            continue;
        bool is_unicode =
            end - at > 5 && at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") > 3;
        if (!is_unicode && !is_among(at + 1, end, "\"\\/bfnrt"))
            return true;
        at++;
    }
    return false;
}

static const char *add_string(struct buffer *out, const char *at, const char *end, enum place place)
{
    const char *close = ++at;
    while (close < end && !(*close == '"' && ends_string(close, end, place)))
        close += *close == '\\' && close + 1 < end ? 2 : 1;
    bool are_plain = has_false_escape(at, close);
    buffer_add(out, "\"");
    for (; at < close; at++) {
        if (*at == '\\' && !are_plain)
            buffer_add_bytes(out, at++, 2);
        else if (*at == '"' || *at == '\\' || (unsigned char)*at < ' ')
            buffer_format(out, "\\u%04x", (unsigned)*at);
        else
            buffer_add_bytes(out, at, 1);
    }
    buffer_add(out, "\"");
    return close + (close < end);
}

/* A number or a literal stays, and any other word becomes null. */
static const char *add_word(struct buffer *out, const char *at, const char *end)
{
    const char *after = at + 1;
    while (after < end && !is_among(after, end, ",]}\"") && !isspace((unsigned char)*after))
        after++;
    char *word = memory_text_part(at, (size_t)(after - at));
    int64_t number = 0;
    bool stays = !strcmp(word, "true") || !strcmp(word, "false") || decimal_parse(word, 0, &number);
    buffer_add(out, stays ? word : "null");
    free(word);
    return after;
}

const char *json_add_mended(struct buffer *out, const char *text, const char *end)
{
    struct buffer open = {0}; /* the braces and brackets */
    const char *at = after_spaces(text, end);
    for (bool is_whole = false; at < end && !is_whole; at = after_spaces(at, end)) {
        const char *last = out->count ? vec_last(out) : "";
        bool is_in_list = open.count && *vec_last(&open) == '[';
        if (*last == ':' && is_among(at, end, ",}"))
            buffer_add(out, "null");
        else if (*last == ',' && is_among(at, end, ",]}"))
            buffer_cut(out, out->count - 1);
        if (*at == '"') {
            enum place place = *last == ':' || !open.count ? IN_MEMBER : IN_KEY;
            at = add_string(out, at, end, is_in_list ? IN_LIST : place);
        } else if (is_among(at, end, "{[]},:")) {
            if (*at == '{' || *at == '[')
                buffer_add_bytes(&open, at, 1);
            else if (*at == '}' || *at == ']')
                open.count -= open.count > 0;
            buffer_add_bytes(out, at++, 1);
        } else {
            at = add_word(out, at, end);
        }
        is_whole = !open.count;
    }
    buffer_free(&open);
    return at;
}

static bool is_one_of(const char *quote, const char *end, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(keys[i]);
        if ((size_t)(end - quote) > length + 1 && *quote == '"' && quote[length + 1] == '"' &&
            !memcmp(quote + 1, keys[i], length))
            return is_key(quote, end);
    }
    return false;
}

const char *json_next_event(const char *text, const char *end)
{
    char last = '\0';
    char before_last = '\0';
    for (const char *at = text; at < end; at++) {
        if (isspace((unsigned char)*at))
            continue;
        const char *next = *at == '{' || *at == ']' ? after_spaces(at + 1, end) : end;
        /* "args" has a key "name" too, but follows a colon. */
        if (*at == '{' && last != ':' && is_one_of(next, end, field_keys, FIELD_ARGUMENTS + 1))
            return at;
        if (*at == ']' && (last == '}' || (last == ',' && (before_last == '}' || !before_last))) &&
            (is_among(next, end, "}") ||
             (is_among(next, end, ",") && is_key(after_spaces(next + 1, end), end))))
            return at;
        before_last = last;
        last = *at;
    }
    return NULL;
}

const char *json_next_key(const char *text, const char *end, const char *const *keys, size_t count)
{
    for (const char *at = text; (at = memchr(at, '"', (size_t)(end - at))); at++)
        if (is_one_of(at, end, keys, count))
            return at;
    return NULL;
}
