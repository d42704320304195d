/* The registry's commands as MCP tools. */
#pragma once

#include "request/call.h"

/* `more` are those of other front ends. */
json_t *tools_list(const struct command *const more[]);

/* A tool's result, also where the command fails. */
json_t *tools_call(struct host *host, const struct command *command, json_t *arguments);
