/* What another program can do, by its own --help. */
#pragma once

#include "base/buffer.h"
#include "base/progress.h"

/* Zeroed, it stands for a program that could not be asked, which is taken to have every option. */
struct tool_help {
    struct buffer text;
};

/* Runs `arguments`. An answer that does not list `known_option`, which every version has, is none.
 */
struct tool_help tool_help_ask(const char *const arguments[], const char *known_option,
                               const struct progress *progress);

/*
 * Whether the help has an entry for that long option, whose "=VALUE" is ignored; and `word` in that
 * entry, unless it is NULL.
 */
bool tool_help_lists(const struct tool_help *help, const char *option, const char *word);

void tool_help_free(struct tool_help *help);
