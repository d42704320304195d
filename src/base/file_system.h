/* What the parts of base/file.h share. */
#pragma once

#include "base/file.h"

/* Fails with "cannot VERB PATH" and the reason in errno, which it keeps. */
bool file_failed(struct error *error, const char *verb, const char *path);

/* Makes it last that `path` has appeared or gone. */
void file_sync_folder_of(const char *path);
