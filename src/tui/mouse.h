/*
 * xterm's reports of the mouse, from after the sequence that starts each. `next` gives a byte, or a
 * negative number where none comes. Both return false for what is no use of the first button or the
 * wheel.
 */
#pragma once

#include "pane.h"

/* "BUTTON;COLUMN;ROW" in decimal, and then M, or m for a release. */
bool mouse_read_sgr(int (*next)(void), struct pointer *pointer);

/* A byte for each of the three, 32 above its number. */
bool mouse_read_x10(int (*next)(void), struct pointer *pointer);
