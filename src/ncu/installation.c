#include "ncu/installation.h"

#include "base/process.h"

char *ncu_find_program(void)
{
    const char *chosen = getenv("NSYSCOPE_NCU");
    return process_find(chosen && *chosen ? chosen : "ncu");
}

struct tool_help ncu_ask(const struct progress *progress)
{
    struct tool_help help = {0};
    char *program = ncu_find_program();
    if (program)
        help = tool_help_ask((const char *const[]){program, "--help", NULL}, "--metrics", progress);
    free(program);
    return help;
}
