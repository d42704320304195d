/* Files of the source tree that the build compiles in, so that the program needs none of them. */
#pragma once

#include "base/embedded.h"

/* keymaps/, by file name. */
extern const struct embedded_file embedded_keymaps[];

/* fallback.ti, compiled, in the "b64:" form that ncurses takes in $TERMINFO. */
extern const char embedded_terminfo[];
