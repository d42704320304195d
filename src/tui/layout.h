/* The frame around the panes: how much of the screen each has, the header, and the foot. */
#pragma once

#include "viewer.h"

struct theme layout_theme(const struct settings *settings, struct display display);
void layout_update(struct viewer *viewer);
void layout_point(struct viewer *viewer, struct pointer pointer);

void chrome_draw_header(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_foot(const struct viewer *viewer, const struct canvas *canvas);

/* At the bottom of the canvas, over whatever is there. */
void chrome_draw_whole_message(const struct viewer *viewer, const struct canvas *canvas);
void chrome_draw_facts(const struct caption *caption, const struct canvas *canvas);
void chrome_draw_hints(const struct canvas *canvas, const struct keymap *keymap,
                       enum context context, const struct hint *hints);
