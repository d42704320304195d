/* session.json: which profiles a session is for, and its marker. */
#pragma once

#include "session/session.h"

#define MANIFEST_FILE "session.json"

/* Reads a folder's manifest with document_read(). */
enum document_status manifest_read(const char *folder, json_t **manifest, struct error *error);

/* The same without a status: the manifest to release, or NULL. */
json_t *manifest_peek(const char *folder);

/* The description of one profile; or NULL. */
#define manifest_entry(manifest, index) json_array_get(json_object_get(manifest, "profiles"), index)

/*
 * Whether the manifest lists the session's profiles, or other exports of the same captures. One
 * that lists none fits all.
 */
bool manifest_fits(const json_t *manifest, const struct session *session);

/* Whether the file is an export of the capture that a manifest's `entry` describes. */
bool manifest_entry_has_capture(const json_t *entry, const struct session *session,
                                const char *path);

/* Sets the session's id from those of its profiles. */
void session_derive_id(struct session *session);

/* Sets the session's ids, marker and `is_newer` from its folder. Fails where that is another's. */
bool manifest_take(struct session *session, struct error *error);
