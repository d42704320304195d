/* The registry's commands as MCP tools. */
#pragma once

#include "request/call.h"

json_t *tools_list(void);

/* A tool's result, also where the command fails. */
json_t *tools_call(struct host *host, const struct command *command, json_t *arguments);
