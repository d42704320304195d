/* Where a profile's session is, and where a session's profile is, after either has moved. */
#pragma once

#include "session/session.h"

#define SESSION_SUFFIX ".nsyscope"

/* Sets the session's `folder`, and `is_astray`, for profiles that came without one. */
void locate_folder(struct session *session);

/*
 * The path of the profile that a manifest's `entry` describes, to be freed; or NULL with an error.
 * `identity` is refreshed for each file that is tried, so the one found is not hashed again.
 */
char *locate_profile(const struct session *session, const char *folder, const json_t *entry,
                     struct identity *identity, struct error *error);

/* The profile that the folder's name points to, or NULL. */
char *locate_namesake(const char *folder);

/* PROFILE.nsyscope, where a session is looked for first; to be freed. */
char *locate_usual_folder(const struct session *session);
