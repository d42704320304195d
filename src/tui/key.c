#include "key.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>
#include <unistr.h>

#include "base/buffer.h"

static const struct {
    uint32_t key;
    const char *symbol;
    const char *names[3]; /* the first is the one that is shown */
} keys[] = {
    {KEYCODE_UP, "↑", {"Up"}},
    {KEYCODE_DOWN, "↓", {"Down"}},
    {KEYCODE_LEFT, "←", {"Left"}},
    {KEYCODE_RIGHT, "→", {"Right"}},
    {KEYCODE_TAB, NULL, {"Tab"}},
    {KEYCODE_BACK_TAB, NULL, {"S-Tab", "BTab"}},
    {KEYCODE_ENTER, NULL, {"Enter"}},
    {KEYCODE_ESCAPE, NULL, {"Esc", "Escape"}},
    {' ', NULL, {"Space"}},
    {KEYCODE_BACKSPACE, NULL, {"BSpace", "Backspace"}},
    {KEYCODE_HOME, NULL, {"Home"}},
    {KEYCODE_END, NULL, {"End"}},
    {KEYCODE_PAGE_UP, NULL, {"PgUp", "PageUp", "PPage"}},
    {KEYCODE_PAGE_DOWN, NULL, {"PgDn", "PageDown", "NPage"}},
    {KEYCODE_INSERT, NULL, {"Insert", "IC"}},
    {KEYCODE_DELETE, NULL, {"Delete", "DC"}},
};

static bool parse_plain(const char *name, uint32_t *key)
{
    for (size_t i = 0; i < LENGTH(keys); i++) {
        *key = keys[i].key;
        for (size_t n = 0; n < LENGTH(keys[i].names) && keys[i].names[n]; n++)
            if (!strcasecmp(name, keys[i].names[n]))
                return true;
    }
    int64_t number = 0;
    if (toupper((unsigned char)*name) == 'F' && isdigit((unsigned char)name[1]) &&
        number_parse(name + 1, &number) && number >= 1 && number <= 12) {
        *key = KEYCODE_F1 + (uint32_t)number - 1;
        return true;
    }
    size_t length = strlen(name);
    return length && u8_mbtoucr(key, (const uint8_t *)name, length) == (int)length;
}

static uint32_t take_modifier(const char **name)
{
    static const struct {
        const char *prefix;
        uint32_t modifier;
    } prefixes[] = {
        {"S-", MODIFIER_SHIFT},   {"Shift-", MODIFIER_SHIFT},  {"Shift+", MODIFIER_SHIFT},
        {"C-", MODIFIER_CONTROL}, {"Ctrl-", MODIFIER_CONTROL}, {"Ctrl+", MODIFIER_CONTROL},
        {"^", MODIFIER_CONTROL},  {"M-", MODIFIER_META},       {"Alt-", MODIFIER_META},
        {"Alt+", MODIFIER_META},
    };
    for (size_t i = 0; i < LENGTH(prefixes); i++) {
        size_t length = strlen(prefixes[i].prefix);
        if (!strncasecmp(*name, prefixes[i].prefix, length) && (*name)[length]) {
            *name += length;
            return prefixes[i].modifier;
        }
    }
    return 0;
}

bool key_parse(const char *name, uint32_t *key)
{
    uint32_t modifiers = 0;
    for (uint32_t modifier = 0; (modifier = take_modifier(&name));)
        modifiers |= modifier;
    if (!parse_plain(name, key))
        return false;
    bool is_letter = *key < 0x80 && isalpha((int)*key);
    if ((modifiers & MODIFIER_SHIFT) && (is_letter || *key == KEYCODE_TAB)) {
        *key = is_letter ? (uint32_t)toupper((int)*key) : KEYCODE_BACK_TAB;
        modifiers &= ~(uint32_t)MODIFIER_SHIFT;
    }
    if ((modifiers & MODIFIER_CONTROL) && is_letter) {
        *key &= 0x1F;
        modifiers &= ~(uint32_t)MODIFIER_CONTROL;
    }
    /* Terminals have no way to send the rest. */
    bool can_be_sent = *key >= KEYCODE_UP || !(modifiers & (MODIFIER_SHIFT | MODIFIER_CONTROL));
    *key |= modifiers;
    return can_be_sent;
}

struct short_text key_label(uint32_t key, bool ascii)
{
    struct buffer name = {0};
    buffer_format(&name, "%s%s%s", key & MODIFIER_CONTROL ? "C-" : "",
                  key & MODIFIER_META ? "M-" : "", key & MODIFIER_SHIFT ? "S-" : "");
    key &= MODIFIER_SHIFT - 1;
    size_t i = 0;
    while (i < LENGTH(keys) && keys[i].key != key)
        i++;
    if (i < LENGTH(keys))
        buffer_add(&name, keys[i].symbol && !ascii ? keys[i].symbol : keys[i].names[0]);
    else if (key >= KEYCODE_F1)
        buffer_format(&name, "F%u", key - KEYCODE_F1 + 1);
    else if (key < ' ')
        buffer_format(&name, "C-%c", (int)key + 'a' - 1);
    else
        buffer_add_character(&name, key);
    struct short_text word = short_text_of("%s", buffer_text(&name));
    buffer_free(&name);
    return word;
}
