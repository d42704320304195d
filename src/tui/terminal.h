/*
 * The terminal: screens out, keys and signals in. It is restored on every way out of the program.
 */
#pragma once

#include "viewer.h"

struct terminal;

/* Whether standard input and output are a terminal that can draw. */
bool terminal_is_there(void);

/* One at a time. */
struct terminal *terminal_open(bool ascii, struct error *error);

/* Returns the signal that asked the program to end, or 0. */
int terminal_close(struct terminal *terminal);

bool terminal_is_ending(const struct terminal *terminal);
struct display terminal_display(const struct terminal *terminal);
void terminal_show(const struct screen *screen, bool repaint);

/*
 * Moves an area of the `shown` screen that reaches its right edge to the left by `shift`, which may
 * be negative. The terminal does that itself, and the next screen then costs few bytes.
 */
void terminal_slide(const struct screen *shown, struct area area, int shift);
void terminal_use_mouse(struct terminal *terminal, bool on);

struct input_event {
    enum {
        GOT_NOTHING, /* the wait ran out, or was woken */
        GOT_KEY,
        GOT_POINTER,
        GOT_RESIZE,
        GOT_INTERRUPT, /* Ctrl-C */
        GOT_END,       /* a hang-up, or a request to end */
    } kind;
    uint32_t key;
    struct pointer pointer;
};

/* Waits up to `timeout_ms`, or for ever if that is negative. signals_wake() ends the wait. */
struct input_event terminal_next(struct terminal *terminal, int timeout_ms);
