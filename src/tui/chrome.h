/* The lines above and below the panes. */
#pragma once

#include "viewer.h"

/* The first has the step at the cursor, and the second leaves it out. */
void chrome_draw_header(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_plain_header(const struct viewer *viewer, const struct canvas *canvas);

void chrome_draw_foot(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_hints(const struct canvas *canvas, const struct keymap *keymap,
                       enum context context, const struct hint *hints);
