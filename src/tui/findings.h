/* The session's findings, and the one that the user has chosen. */
#pragma once

#include "viewer.h"

/* Closes the diff and lists the findings, after a diagnosis if there has been none. */
void findings_open(struct viewer *viewer);
bool findings_are_shown(const struct viewer *viewer); /* as a list, or one with its evidence */

/* NULL where there are none. */
const json_t *findings_current(const struct viewer *viewer);

/* Reads the session's findings and rounds again, and says whether they have changed. */
bool findings_poll(struct viewer *viewer);

/* To a finding's worst case. `fits` shows all of that. */
void findings_go_to(struct viewer *viewer, const json_t *finding, bool fits);
