/* The command line: words in, a printed result and an exit code out. */
#pragma once

#include "request/command.h"

extern const struct command completion_command;

/*
 * `front_ends` are the commands that other front ends bring, beside the registry's. The first of
 * them runs when the words name no command.
 */
int cli_run(size_t count, char *const words[], const struct command *const front_ends[]);
