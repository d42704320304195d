/* The change that `A` asks about. */
#pragma once

#include "viewer.h"

struct proposed_change {
    struct buffer pattern; /* for --scale; empty where nothing under the cursor has a time */
    uint32_t step;         /* the one to predict; NONE for the steady ones */
    bool is_outside_steps;
};

/* The caller frees the pattern. */
struct proposed_change what_if_of_cursor(const struct viewer *viewer);
