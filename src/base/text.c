#include "base/text.h"

#include <stdio.h>
#include <unicase.h>
#include <unictype.h>
#include <unigbrk.h>
#include <uninorm.h>
#include <unistr.h>
#include <unistring/version.h>
#include <uniwidth.h>

#include "base/number.h"

enum { REPLACEMENT = 0xFFFD, LONGEST_CHARACTER = 4 };

/* Stand-ins for the characters that nsyscope itself writes. */
static const struct {
    uint32_t code_point;
    const char *ascii;
} stand_ins[] = {
    {U'µ', "u"}, {U'·', "-"}, {U'×', "x"}, {U'…', "~"},  {U'›', ">"},  {U'‹', "<"}, {U'←', "<"},
    {U'→', ">"}, {U'↑', "^"}, {U'↓', "v"}, {U'≥', ">="}, {U'–', "-"},  {U'─', "-"}, {U'│', "|"},
    {U'▸', ">"}, {U'▾', "v"}, {U'▼', "V"}, {U'╷', "|"},  {U'▏', "|"},  {U'◆', "@"}, {U'◇', "o"},
    {U'▁', "_"}, {U'▂', "."}, {U'▃', ":"}, {U'▄', "="},  {U'▅', "+"},  {U'▆', "*"}, {U'▇', "%"},
    {U'█', "#"}, {U'▎', "|"}, {U'▍', "|"}, {U'▌', "="},  {U'▋', "="},  {U'▊', "#"}, {U'▉', "#"},
    {U'┌', "+"}, {U'┐', "+"}, {U'└', "+"}, {U'┘', "+"},  {U'━', "="},  {U'░', "."}, {U'«', "<"},
    {U'»', ">"}, {U'┃', "!"}, {U'▪', "*"}, {U'±', "+-"}, {U'σ', "sd"}, {U'˙', "'"}, {U'≈', "~"},
    {U'■', "#"}, {U'□', "."}, {U'▲', "^"},
};

static void add_glyph(struct cluster *cluster, uint32_t base, int width)
{
    if (cluster->count < (int)LENGTH(cluster->glyphs)) {
        cluster->glyphs[cluster->count++] = (struct glyph){.base = base, .width = width};
        cluster->width += width;
    }
}

static void add_ascii(struct cluster *cluster, const char *text)
{
    for (; *text; text++)
        add_glyph(cluster, (uint8_t)*text, 1);
}

static void add_escape(struct cluster *cluster, uint32_t value)
{
    char escape[16];
    if (value == '\n' || value == '\r' || value == '\t')
        snprintf(escape, sizeof escape, "\\%c", value == '\n' ? 'n' : value == '\r' ? 'r' : 't');
    else
        snprintf(escape, sizeof escape, value < 0x100 ? "\\x%02x" : "\\u%04x", value);
    add_ascii(cluster, escape);
}

/* Terminals disagree on the width of what these join or modify, so they are left out. */
static bool changes_width(uint32_t c)
{
    return c == 0x200C || c == 0x200D || uc_is_property_variation_selector(c) ||
           (c >= 0x1F3FB && c <= 0x1F3FF) || (c >= 0xE0020 && c <= 0xE007F);
}

static bool is_control(uint32_t c)
{
    return uc_is_general_category_withtable(c, UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf |
                                                   UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp);
}

static const char *stand_in(uint32_t c)
{
    for (size_t i = 0; i < LENGTH(stand_ins); i++)
        if (stand_ins[i].code_point == c)
            return stand_ins[i].ascii;
    return "?";
}

static int width_of(uint32_t c)
{
#if _LIBUNISTRING_VERSION < 0x010000 /* it does not know that terminals give an emoji two cells */
    if ((c >= 0x1F300 && c <= 0x1F64F) || (c >= 0x1F680 && c <= 0x1F6FF) ||
        (c >= 0x1F900 && c <= 0x1FAFF))
        return 2;
#endif
    return uc_width(c, "UTF-8");
}

static void add_character(struct cluster *cluster, uint32_t c, bool ascii)
{
    if (changes_width(c))
        return;
    if (is_control(c)) {
        add_escape(cluster, c);
        return;
    }
    int width = width_of(c);
    if (width > 0 && ascii && c >= 0x80) {
        add_ascii(cluster, stand_in(c));
    } else if (width > 0) {
        add_glyph(cluster, c, width);
    } else if (!ascii && cluster->count) {
        uint32_t *marks = cluster->glyphs[cluster->count - 1].marks;
        marks[marks[0] != 0] = c;
    }
}

static int decode(const char *text, ucs4_t *c)
{
    return u8_mbtoucr(c, (const uint8_t *)text, strnlen(text, LONGEST_CHARACTER));
}

bool text_next_cluster(const char **text, bool ascii, struct cluster *cluster)
{
    const char *at = *text;
    cluster->count = cluster->width = 0;
    if (!*at)
        return false;
    if (*at >= ' ' && *at <= '~' && (uint8_t)at[1] < 0x80) {
        add_glyph(cluster, (uint8_t)*at, 1);
        ++*text;
        return true;
    }

    ucs4_t c = 0;
    int length = decode(at, &c);
    if (length < 0) {
        add_escape(cluster, (uint8_t)*at);
        ++*text;
        return true;
    }
    for (;;) {
        add_character(cluster, c, ascii);
        at += length;
        ucs4_t before = c;
        if (!*at || (length = decode(at, &c)) < 0 || uc_is_grapheme_break(before, c))
            break;
    }
    *text = at;
    return true;
}

uint32_t text_next_character(const char **text)
{
    ucs4_t c = 0;
    int length = decode(*text, &c);
    *text += MAX(length, 1);
    return length > 0 ? c : REPLACEMENT;
}

int text_width(const char *text, bool ascii)
{
    int width = 0;
    for (struct cluster cluster; text_next_cluster(&text, ascii, &cluster);)
        width += cluster.width;
    return width;
}

size_t text_fitting(const char *text, int width, bool ascii)
{
    const char *end = text;
    struct cluster cluster;
    for (const char *at = text; text_next_cluster(&at, ascii, &cluster); end = at) {
        width -= cluster.width;
        if (width < 0)
            break;
    }
    return (size_t)(end - text);
}

size_t text_wrapping(const char *text, int width, bool ascii)
{
    size_t length = text_fitting(text, width, ascii);
    if (!text[length])
        return length;
    if (!length) {
        const char *end = text;
        struct cluster cluster;
        text_next_cluster(&end, ascii, &cluster);
        return (size_t)(end - text);
    }
    for (size_t end = length; end > length / 2; end--)
        if (text[end] == ' ')
            return end + 1;
    return length;
}

void text_add_glyph(struct buffer *out, const struct glyph *glyph)
{
    buffer_add_character(out, glyph->base);
    for (size_t i = 0; i < LENGTH(glyph->marks) && glyph->marks[i]; i++)
        buffer_add_character(out, glyph->marks[i]);
}

void text_add_clean(struct buffer *out, const char *text, bool ascii)
{
    for (struct cluster cluster; text_next_cluster(&text, ascii, &cluster);)
        for (int i = 0; i < cluster.count; i++)
            text_add_glyph(out, &cluster.glyphs[i]);
}

void text_add_valid(struct buffer *out, const char *text)
{
    const char *end = text + strlen(text);
    while (text < end) {
        const char *bad = (const char *)u8_check((const uint8_t *)text, (size_t)(end - text));
        buffer_add_bytes(out, text, (size_t)((bad ? bad : end) - text));
        if (!bad)
            break;
        buffer_add_character(out, REPLACEMENT);
        text = bad + 1;
    }
}

const char *text_skip_spaces(const char *text)
{
    ucs4_t c = 0;
    for (int length = 0; *text && (length = decode(text, &c)) > 0; text += length)
        if (!uc_is_property_white_space(c) && c != 0xFEFF)
            break;
    return text;
}

char *text_trimmed(const char *text)
{
    text = text_skip_spaces(text);
    const char *end = text;
    for (const char *at = text; *at; at = text_skip_spaces(end))
        end = at + 1;
    return memory_text_part(text, (size_t)(end - text));
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_same_option(const char *a, const char *b)
{
    size_t length = strcspn(a, "=");
    return strcspn(b, "=") == length && !strncmp(a, b, length);
}

bool text_same(const char *a, const char *b)
{
    int order = 1;
    return u8_casecmp((const uint8_t *)a, strlen(a), (const uint8_t *)b, strlen(b), NULL,
                      UNINORM_NFD, &order) == 0 &&
           order == 0;
}

bool text_locale_is_utf8(void)
{
    /* By name, since SSH forwards locales that the node does not have installed. */
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
    }
    return false;
}

bool text_split(const char *text, vec_text *words)
{
    while (*(text = text_skip_spaces(text))) {
        struct buffer word = {0};
        char quote = '\0';
        for (; *text && (quote || text_skip_spaces(text) == text); text++) {
            if (quote ? *text == quote : *text == '\'' || *text == '"') {
                quote = (char)(quote ? '\0' : *text);
                continue;
            }
            if (*text == '\\' && quote != '\'' && text[1] && strchr("\\'\" ", text[1]))
                text++;
            buffer_add_bytes(&word, text, 1);
        }
        vec_push(words, buffer_take(&word));
        if (quote)
            return false;
    }
    return true;
}

bool text_is_plain(const char *text, size_t length, char special, char other)
{
    /* Whole blocks without a branch, which the compiler turns into vector instructions. */
    enum { BLOCK = 16 };
    uint8_t odd[BLOCK] = {0};
    char last[BLOCK];
    size_t whole = length - length % BLOCK;
    memset(last, 'a', sizeof last);
    memcpy(last, text + whole, length - whole);
    for (size_t at = 0; at <= whole; at += BLOCK) {
        const char *block = at < whole ? text + at : last;
        for (size_t i = 0; i < BLOCK; i++)
            odd[i] |= (uint8_t)(((uint8_t)(block[i] - ' ') > '~' - ' ') | (block[i] == special) |
                                (block[i] == other));
    }
    return !memcmp(odd, (uint8_t[BLOCK]){0}, BLOCK);
}

void text_complain(const char *prefix, const char *text)
{
    struct buffer line = {0};
    text_add_clean(&line, text, !text_locale_is_utf8());
    fprintf(stderr, "%s%s\n", prefix, buffer_text(&line));
    buffer_free(&line);
}

struct quotable text_quotable(const char *name)
{
    struct quotable quotable;
    size_t length = MIN(text_fitting(name, 60, false), sizeof quotable.text - sizeof "...");
    snprintf(quotable.text, sizeof quotable.text, "%.*s%s", (int)length, name,
             name[length] ? "..." : "");
    return quotable;
}
