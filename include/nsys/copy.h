/* Copying a profile to keep it. */
#pragma once

#include <sys/types.h>

#include "nsys/load.h"

/*
 * Writes a profile as an export with all of its events, but without the recorded environment,
 * command line and output. A launcher's rank variables stay. `mode` is less the umask.
 */
bool nsys_copy_without_secrets(const char *from, const char *to, mode_t mode,
                               const struct load_options *options, struct error *error);
