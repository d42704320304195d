#include "base/memory.h"
#include "cli/cli.h"
#include "mcp/mcp.h"
#include "tui/tui.h"
#include "web/web.h"

int main(int argc, char *argv[])
{
    const struct command *front_ends[16] = {0};
    size_t count = 0;
    for (; tui_commands[count]; count++)
        front_ends[count] = tui_commands[count];
    front_ends[count++] = &mcp_command;
    front_ends[count++] = &serve_command;
    memory_tune();
    return cli_run(argc > 0 ? (size_t)argc - 1 : 0, argv + 1, front_ends);
}
