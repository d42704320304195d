/* Which step the viewer is on, and replacing the steps. */
#pragma once

#include "viewer.h"

uint32_t iteration_of_cursor(const struct viewer *viewer); /* or NONE */

/* That of the cursor; NONE from far out, with nothing selected. */
uint32_t iteration_current(const struct viewer *viewer);
void iteration_go_to(struct viewer *viewer, struct index_range run);

/*
 * The steps that the window is fitted to, for as long as it does not move. Going to the previous or
 * the next step hands that on, if the window holds about all of it.
 */
struct index_range iterations_shown(const struct viewer *viewer);
void iterations_set_shown(struct viewer *viewer, struct index_range run);

void iterations_follow_marker(struct viewer *viewer); /* the session's, which has changed */
void iterations_take(struct viewer *viewer, struct counted *steps);
