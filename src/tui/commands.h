/* Flags that this front end's commands share. */
#pragma once

#include "tui/tui.h"

#define COMPARE_PARAMETER                                                                        \
    {                                                                                            \
        "compare", PARAMETER_TEXT, "AFTER", .help = "start by comparing with the profile AFTER", \
                                            .offer = OFFER_TO_SHELL                              \
    }

#define KEYMAP_PARAMETER                                                                 \
    {                                                                                    \
        "keymap", PARAMETER_TEXT, "NAME|FILE",                                           \
            .help = "default, vim, wasd, or a file of your own", .offer = OFFER_TO_SHELL \
    }
