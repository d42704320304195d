/* What the parts of base/file.h share. */
#pragma once

#include "base/file.h"

/* Makes it last that `path` has appeared or gone. */
void file_sync_folder_of(const char *path);
