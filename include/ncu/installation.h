/* The user's ncu: where it is, and what it can do. */
#pragma once

#include "base/tool_help.h"

/* To be freed; or NULL. */
char *ncu_find_program(void);

/* Zeroed where there is no ncu to ask. */
struct tool_help ncu_ask(const struct progress *progress);
