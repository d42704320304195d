/* One row of the timeline in a terminal: named bars for wide events, and heights for narrow ones.
 */
#pragma once

#include "view/view.h"

/* `canvas` is the row without its name. */
void strip_draw(const struct view *view, const struct band *band, const struct canvas *canvas,
                bool has_cursor);
