/* Where a profile's session is, and where a session's profile is, after either has moved. */
#pragma once

#include "session/session.h"

#define SESSION_SUFFIX ".nsyscope"

/* session.json, read as document_read() reads. */
enum document_status read_manifest(const char *folder, json_t **manifest, struct error *error);

/* Whether the manifest lists other profiles than the session's. One that lists none does not. */
bool manifest_names_others(const json_t *manifest, const struct session *session);

/* Sets the session's `folder`, and `is_astray`, for profiles that came without one. */
void locate_folder(struct session *session);

/* The path of the profile that a manifest's `entry` describes, to be freed. NULL with an error. */
char *locate_profile(const char *folder, const json_t *entry, bool *is_lost, struct error *error);

/* The profile that the folder's name points to, or NULL. */
char *namesake_profile(const char *folder);

/* A folder in the session. Whoever may write in the session may write in it. */
bool session_make_folder(const struct session *session, const char *folder, struct error *error);

/* The first place that is looked in, to be freed. */
char *locate_usual_folder(const struct session *session);
