/* Flags that this front end's commands share. */
#pragma once

#include "tui/tui.h"

#define COMPARE_PARAMETER                                                            \
    {                                                                                \
        .name = "compare", .type = PARAMETER_TEXT, .placeholder = "AFTER",           \
        .help = "start by comparing with the profile AFTER", .offer = OFFER_TO_SHELL \
    }

#define KEYMAP_PARAMETER                                                             \
    {                                                                                \
        .name = "keymap", .type = PARAMETER_TEXT, .placeholder = "NAME|FILE",        \
        .help = "default, vim, wasd, or a file of your own", .offer = OFFER_TO_SHELL \
    }
