/* Keys, named as in tmux. A key is a character or one of these, with modifiers. */
#pragma once

#include "base/number.h"

enum {
    KEYCODE_TAB = '\t',
    KEYCODE_ENTER = '\r',
    KEYCODE_ESCAPE = 0x1B,
    KEYCODE_BACKSPACE = 0x7F,
    KEYCODE_UP = 0x110000, /* past Unicode */
    KEYCODE_DOWN,
    KEYCODE_RIGHT,
    KEYCODE_LEFT,
    KEYCODE_HOME,
    KEYCODE_END,
    KEYCODE_PAGE_UP,
    KEYCODE_PAGE_DOWN,
    KEYCODE_INSERT,
    KEYCODE_DELETE,
    KEYCODE_BACK_TAB,
    KEYCODE_F1,
    KEYCODE_F12 = KEYCODE_F1 + 11,

    MODIFIER_SHIFT = 1 << 24, /* these two only on the keys above; C-a is a character */
    MODIFIER_CONTROL = 1 << 25,
    MODIFIER_META = 1 << 26,
};

/* "q", "Tab", "S-Left", "C-d", "M-x". */
bool key_parse(const char *name, uint32_t *key);

/* For people: arrows are drawn, unless that cannot be done in `ascii`. */
struct short_text key_label(uint32_t key, bool ascii);

static inline bool key_is_text(uint32_t key)
{
    return key >= ' ' && key != KEYCODE_BACKSPACE && key < KEYCODE_UP;
}
