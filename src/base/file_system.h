/* What the parts of base/file.h share. */
#pragma once

#include "base/file.h"

/* Syncs the folder that holds `path`, so that the file's creation or removal survives a crash. */
void file_sync_folder_of(const char *path);

/*
 * As file_write(). The temporary file is in `folder` unless that is NULL. If `is_exclusive`, fails
 * with errno EEXIST where `path` exists.
 */
bool file_write_via(const char *folder, const char *path, const char *content, size_t size,
                    bool is_exclusive, struct error *error);
