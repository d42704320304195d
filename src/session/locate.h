/* Where a profile's session is, and where a session's profile is, after either has moved. */
#pragma once

#include "session/session.h"

#define SESSION_SUFFIX ".nsyscope"

/* Sets the session's `folder`, and `is_astray`, for profiles that came without one. */
void locate_folder(struct session *session);

/* The path of the profile that an `entry` in `folder` describes, to be freed. NULL with an error.
 * It refreshes `identity` for each file that it tries, so that the one found is not hashed again.
 */
char *locate_profile(const struct session *session, const char *folder, const json_t *entry,
                     struct identity *identity, bool *is_lost, struct error *error);

/* The profile that the folder's name points to, or NULL. */
char *locate_namesake(const char *folder);

/* The first place that is looked in, to be freed. */
char *locate_usual_folder(const struct session *session);
