/* Signals as bytes in a pipe, for the event loop; and a last word for the terminal on a crash. */
#pragma once

#include <stdbool.h>
#include <termios.h>

#include "base/progress.h"

/* Returns the pipe's end to read, or -1. A byte is a signal's number, or 0 for a wake. */
int signals_begin(void);
void signals_end(void);
void signals_wake(void); /* from any thread */

/* For while the loop is not listening: C-c or a request to end cancels this, until it is NULL. */
void signals_cancel_with(struct progress *progress);

/* What a crash, or running out of memory, writes to the terminal and sets it to. */
void signals_set_rescue(const char *sequence, const struct termios *modes);

/* Stops the program, as Ctrl-Z does by default, and returns when it is resumed. */
void signals_suspend(void);
