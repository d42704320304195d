/* The timeline and the tree, which are always open and share the cursor. */
#pragma once

#include "viewer.h"

extern const struct pane timeline_pane;
extern const struct pane tree_pane;

/* The parts that a timeline of that size has room for. */
struct timeline_parts timeline_parts_for(const struct viewer *viewer, int width, int height);

static inline int timeline_head_height(struct timeline_parts parts)
{
    return parts.sentence + parts.strip + parts.ruler;
}

struct run_summary *timeline_summary(const struct viewer *viewer);
vec_u32 *timeline_unreadable_stacks(const struct viewer *viewer); /* by file index */
struct critical *timeline_critical(const struct viewer *viewer);

/* False for an action that moves no view. `problem` gets why nothing has moved, or NULL. */
bool movement_act(struct view *view, enum action action, const char **problem);

/* The same for any view of a viewer, which shows the problem. */
bool timeline_act_on(struct viewer *viewer, struct view *view, enum action action);

/* What is wrong with the profile, which shows in place of the lanes if there are none. */
vec_text *timeline_notes(const struct viewer *viewer);

/* The range between [ and ]. The cursor stands in for one end; without both it is SPAN_NONE. */
struct span viewer_range(const struct viewer *viewer);
bool timeline_has_whole_range(const struct viewer *viewer);
void timeline_set_range(struct viewer *viewer, struct span range);

/*
 * Gives the tree its first form: `step` by weight, or the whole run for NONE. Returns the end of
 * its heaviest path; NO_PLACE if it has no rows, or none yet.
 */
struct tree_place tree_begin(struct viewer *viewer, uint32_t step);
void tree_open_to(struct viewer *viewer, struct tree_place end);

void tree_follow_cursor(struct viewer *viewer);
void tree_lead_cursor(struct viewer *viewer);

/* Asks for the rows of the cursor's step, if the tree goes by step and shows another. */
void tree_catch_up(struct viewer *viewer);

/* Keeps the tree on its row until the cursor next moves. */
void tree_hold_row(struct viewer *viewer);
