/* The terminal front end. */
#pragma once

#include "command/command.h"

/* The viewer first, then the other commands that need it. Ends with NULL. */
extern const struct command *const tui_commands[];
