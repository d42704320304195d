/* Keeps a workspace's files under its `root`. Without one, everything is allowed. */
#pragma once

#include "request/workspace.h"

/* Where the path leads, with links followed; and `depth` levels of what a folder holds. */
bool confine_path(const struct workspace *workspace, const char *path, int depth,
                  struct error *error);

/* Its folder, and the profiles that it stands for. */
bool confine_session(const struct workspace *workspace, const struct session *session,
                     struct error *error);
