/* Call stacks in the viewer. A task reads them when a pane first has use for them. */
#pragma once

#include "viewer.h"

/* Starts that task for a profile, which may be NULL, unless it has run or there is nothing to read.
 */
void stacks_ask(struct viewer *viewer, const struct profile *profile);

/* Says in a pane of details that the task still runs, if it does. */
void stacks_add_progress(const struct viewer *viewer, vec_details *details);
