#include "base/memory.h"
#include "cli/cli.h"

int main(int argc, char *argv[])
{
    memory_tune();
    return cli_run(argc > 0 ? (size_t)argc - 1 : 0, argv + 1);
}
