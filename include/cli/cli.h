/* The command line: words in, a printed result and an exit code out. */
#pragma once

#include "request/request.h"

extern const struct command completion_command;

int cli_run(size_t count, char *const words[]);
