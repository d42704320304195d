/* The user's config.json. */
#pragma once

#include "base/document.h"

enum { CONFIG_VERSION = 1 };

/* NULL for a user without a home. The caller frees it. */
char *config_path(void);

/* Reads the file with document_read(). */
enum document_status config_read(json_t **config, struct error *error);
