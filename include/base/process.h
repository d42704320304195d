/* Other programs, started from an argument vector and never through a shell. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

/* The executable that `name` stands for, by PATH unless it has a slash; to be freed, or NULL. */
char *process_find(const char *name);

/*
 * Runs a program with no input, and keeps the end of what it prints in `output`. `status` is its
 * exit code, or 128 and the signal that ended it. Cancelling ends it and all that it started.
 */
bool process_run(const char *const arguments[], const struct progress *progress,
                 struct buffer *output, int *status, struct error *error);
