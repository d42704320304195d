/* The Model Context Protocol on standard input and output. nsyscope-mcp(7) describes it. */
#pragma once

#include "request/request.h"

extern const struct command mcp_command;
