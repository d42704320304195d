/* What all who read and write a session's documents share. */
#pragma once

#include "session/session.h"

/* Adds the warning for a file that is damaged or newer, and says whether it is either. */
bool session_warn_of(vec_text *warnings, enum document_status status, const struct error *problem);

/* A folder in the session. Whoever may write in the session may write in it. */
bool session_make_folder(const struct session *session, const char *folder, struct error *error);

/* Closes a new folder to all who cannot read each of the session's profiles. */
bool session_limit_readers(const struct session *session, const char *folder, struct error *error);
