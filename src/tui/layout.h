/* How much of the screen each open pane has, and which of them the pointer is on. */
#pragma once

#include "viewer.h"

struct layout *layout_new(void); /* for free() */
void layout_update(struct viewer *viewer);
struct area layout_area(const struct viewer *viewer, enum slot slot);

bool layout_is_maximised(const struct viewer *viewer);
void layout_set_maximised(struct viewer *viewer, bool is_maximised);

void layout_point(struct viewer *viewer, struct pointer pointer);

/* From a grab until the button's release, the pointer belongs to the timeline's slot. */
void layout_grab_pointer(struct viewer *viewer);
bool layout_has_grab(const struct viewer *viewer);
