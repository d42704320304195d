/* Taking the cursor far away, with as little change to the picture as can be. */
#pragma once

#include "view/view.h"

/*
 * The cursor at the start of `event`. It stays in its lane if the event is on the same GPU or
 * thread and that lane draws it, as a folded head does, or a GPU's lane of ranges.
 */
struct cursor view_cursor_on(const struct view *view, struct event event);

/* Sets the cursor, and starts the window at `start_ns` unless the cursor is then out of sight. */
void view_place(struct view *view, struct cursor cursor, int64_t start_ns);
