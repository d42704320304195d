/* The bookmark that the user is on. */
#pragma once

#include "viewer.h"

void stores_stand_on(struct viewer *viewer, const char *bookmark);

/* The one stood on; NULL once the cursor has left it. */
const struct stored_item *stores_bookmark_here(const struct viewer *viewer);

/* The shell command that opens that bookmark, or the one in the list's row. False without one. */
bool stores_add_command(struct buffer *out, struct viewer *viewer);
