#include "ask/ask.h"
#include "base/memory.h"
#include "cli/cli.h"
#include "mcp/mcp.h"
#include "tui/tui.h"
#include "web/web.h"

int main(int argc, char *argv[])
{
    static const struct command *const front_ends[] = {
        &view_command, &render_command, &demo_command,       &ask_command,
        &mcp_command,  &serve_command,  &completion_command, NULL};
    memory_tune();
    return cli_run(argc > 0 ? (size_t)argc - 1 : 0, argv + 1, front_ends);
}
