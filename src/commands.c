/* Every command of the program. This file lies above the front ends, which bring their own. */
#include "ask/ask.h"
#include "cli/cli.h"
#include "command/registry.h"
#include "mcp/mcp.h"
#include "tui/tui.h"
#include "web/web.h"

#define FRONT_END_COMMANDS(X) \
    X(view) X(render) X(page_act) X(demo) X(ask) X(mcp) X(serve) X(completion)
#define LIST_COMMAND(name) &name##_command,

const struct command *const registry[] = {COMMANDS(LIST_COMMAND) FRONT_END_COMMANDS(LIST_COMMAND)
                                              NULL};

const struct family families[] = {
    {"report", "steps, idle gaps, kernels, ranks and more, as tables", GROUP_LOOK},
    {"ncu", "read Nsight Compute reports, or run a sweep under ncu", GROUP_LOOK},
    {"baseline", "keep runs to compare later changes with", GROUP_TUNE},
    {"bookmark", "add, list and edit the session's bookmarks", GROUP_SHARE},
    {"filters", "save, list and remove the session's named filters", GROUP_SHARE},
    {"export", "write Perfetto JSON, CSV, an HTML page or a small export", GROUP_SHARE},
    {"cache", "list or clear the cached indexes and exports", GROUP_SET_UP},
    {"page", "supply the web page", GROUP_UNLISTED},
    {0},
};
