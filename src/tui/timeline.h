/* The timeline and the tree, which are always open and share the cursor. */
#pragma once

#include "viewer.h"

extern const struct pane timeline_pane;
extern const struct pane tree_pane;

/* How many of the pane's rows the overview and the ruler take. */
int timeline_head_height(const struct viewer *viewer, int height);

/* For any view. False for an action that is not the timeline's. */
bool timeline_act_on(struct viewer *viewer, struct view *view, enum action action);

/* What is wrong with the profile, which shows in place of the lanes if there are none. */
vec_text *timeline_notes(const struct viewer *viewer);

/* The range between [ and ]. The cursor stands in for one end; without both it is SPAN_NONE. */
struct span viewer_range(const struct viewer *viewer);
bool timeline_has_whole_range(const struct viewer *viewer);
void timeline_set_range(struct viewer *viewer, struct span range);

void tree_follow_cursor(struct viewer *viewer);

/* Keeps the tree on its row until the cursor next moves. */
void tree_hold_row(struct viewer *viewer);
