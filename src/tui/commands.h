/* The commands that this front end brings. */
#pragma once

#include "command/command.h"

extern const struct command view_command;
extern const struct command render_command;
extern const struct command demo_command;

#define COMPARE_PARAMETER                                                  \
    {                                                                      \
        .name = "compare", .type = PARAMETER_TEXT, .placeholder = "AFTER", \
        .help = "start in the diff with that run"                          \
    }

#define KEYMAP_PARAMETER                                                      \
    {                                                                         \
        .name = "keymap", .type = PARAMETER_TEXT, .placeholder = "NAME|FILE", \
        .help = "default, vim, wasd, or a file of your own"                   \
    }
