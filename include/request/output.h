/* What --output may not name. */
#pragma once

#include "base/error.h"

/*
 * Fails for a profile in any of its forms, for nsyscope's own stored data, and for a read-only
 * file.
 */
bool output_check(const char *path, struct error *error);
