/* The commands that main.c adds to the registry's. */
#pragma once

#include "ask/ask.h"
#include "cli/cli.h"
#include "mcp/mcp.h"
#include "tui/tui.h"
#include "web/web.h"

static const struct command *const front_end_commands[] = {
    &view_command, &render_command, &demo_command,       &ask_command,
    &mcp_command,  &serve_command,  &completion_command, NULL};
