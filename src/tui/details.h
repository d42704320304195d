/* Panels that show what their `describe` returns: their layout, and scrolling. */
#pragma once

#include "viewer.h"

#define DETAILS_PANEL(describing)                                                             \
    .place = PLACE_PANEL, .context = CONTEXT_LIST, .shortens_foot = true, .act = details_act, \
    .height = details_height, .describe = (describing)

int details_height(struct viewer *viewer, int width);
bool details_act(struct viewer *viewer, enum action action);
void details_scroll_to_top(struct viewer *viewer);

/* For the panel's `draw`. The subject may be NULL. */
void details_draw(struct viewer *viewer, const struct canvas *canvas, bool focused,
                  const char *title, const char *subject);
