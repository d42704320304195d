/* The : prompt, and the functions by which panes take over its commands. */
#pragma once

#include "listing.h"

/* Opens the prompt on a command that cannot run without a flag. False for any other command. */
bool command_line_ask_for_flag(struct viewer *viewer, const struct command *command);

typedef bool command_runner(struct viewer *viewer, struct invocation invocation,
                            struct error *error);

command_runner findings_diagnose;
command_runner round_run_propose;
command_runner round_run; /* for `decide` and `review` */
command_runner schema_run;
command_runner compare_open; /* its words are those of `diff`, less the run before */

/* `line` is what follows the word "ask". */
bool ask_here(struct viewer *viewer, const char *line, struct error *error);
