/* What planning the lanes and arranging their rows have in common. */
#pragma once

#include "view/lanes.h"

enum presence {
    PRESENCE_SHOWN,
    PRESENCE_EXTRA,  /* it has something in sight, but only gets a row that is to spare */
    PRESENCE_QUIET,  /* it has nothing in sight */
    PRESENCE_HIDDEN, /* by the user */
    PRESENCE_NONE,   /* it is folded away, out of scope, or of a kind that is turned off */
};

/* `cursor` is the lane that has it, or NONE. */
enum presence lane_presence(struct lanes *lanes, uint32_t lane, uint32_t cursor);

/* How many of its levels have something in sight. A thread has 1 if any lane that matters has. */
uint32_t lane_levels(struct lanes *lanes, uint32_t lane);

/* Whether it has a minor kind of event, in a thread that has others too. */
bool lane_is_minor(const struct lanes *lanes, uint32_t lane);

int lane_row_count(struct lanes *lanes, uint32_t lane);

/* Whether the first of a group's `count` shown lanes bears its name, which saves the head's row. */
bool lane_is_title(const struct lanes *lanes, uint32_t first, size_t count);
