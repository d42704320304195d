/* The commands that every front end has. A new one is a file in src/command and a line here. */
#pragma once

#include "command/command.h"

#define COMMANDS(X) \
    X(info)         \
    X(tree)         \
    X(list)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND

/* Lists of commands end with NULL. */
extern const struct command *const registry[];

/* The command that the first word, or the first two, name. Sets `used` to how many. */
const struct command *registry_find(const struct command *const commands[], size_t count,
                                    char *const words[], size_t *used);
