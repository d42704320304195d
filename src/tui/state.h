/* The whole view as a session keeps it: for bookmarks, for jumping back, and for resuming. */
#pragma once

#include "viewer.h"

json_t *state_store(struct viewer *viewer);
void state_restore(struct viewer *viewer, const json_t *state);
void state_restore_bookmark(struct viewer *viewer, const struct stored_item *item,
                            bool with_filter);

/* Starts where the flags say; or else where the session was left; or else on the first screen. */
void state_begin(struct viewer *viewer);
void state_begin_anew(struct viewer *viewer); /* as if the session had no view */
void first_screen_open(struct viewer *viewer);

/* Writes view.json, if the view has changed since it was opened or last saved. */
bool state_save(struct viewer *viewer, struct error *error);

/* Remembers the view for jump-back. */
void jumps_note(struct viewer *viewer);
void jumps_to_bookmark(struct viewer *viewer, const struct stored_item *item);

/* pane_stores.c: the user is on that bookmark for as long as the cursor stays. */
void stores_stand_on(struct viewer *viewer, const char *bookmark);
const struct stored_item *stores_bookmark_here(const struct viewer *viewer); /* or NULL */

/* Copies the command that opens that bookmark, or the one in the list's row. False without one. */
bool stores_copy_command(struct viewer *viewer);

/* bookmarks.c: an empty name stands for the usual one. */
bool bookmarks_save_here(struct viewer *viewer, const char *text, const char *note,
                         struct error *error);
