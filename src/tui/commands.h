/* Flags that this front end's commands share. */
#pragma once

#include "tui/tui.h"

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
