/* session.json: which profiles a session is for, and its marker. */
#pragma once

#include "session/session.h"

#define MANIFEST_FILE "session.json"

/* As document_read() reads. */
enum document_status manifest_read(const char *folder, json_t **manifest, struct error *error);

/* Whether the manifest lists other profiles than the session's. One that lists none does not. */
bool manifest_names_others(const json_t *manifest, const struct session *session);

/* Sets the session's marker and `is_newer` from its folder. Fails where that is another's. */
bool manifest_take(struct session *session, struct error *error);
