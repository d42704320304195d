/* The flags that commands share. */
#include "request/command.h"
#include "result/print.h"

const struct parameter scope_parameters[] = {
    {.name = "gpu", .type = PARAMETER_NUMBERS, .placeholder = "0,1", .help = "keep those GPUs"},
    {.name = "rank",
     .type = PARAMETER_NUMBERS,
     .placeholder = "N",
     .help = "keep those ranks of a job"},
    {.name = "trim",
     .type = PARAMETER_SPAN,
     .placeholder = "START END",
     .help = "keep a window: 1.5s, 200ms; a bare number is seconds"},
    {.name = "iteration",
     .type = PARAMETER_TEXT,
     .placeholder = "N|N-M|NAME",
     .help = "keep what those steps own; also first, last, slowest, typical"},
    {.name = "nvtx",
     .type = PARAMETER_TEXT,
     .placeholder = "RANGE",
     .help = "keep what is launched inside it; repeat to nest"},
    {.name = "filter",
     .type = PARAMETER_TEXT,
     .placeholder = "PATTERN",
     .help = "keep names that contain it, in any case"},
    {.name = "regex", .type = PARAMETER_FLAG, .help = "patterns are PCRE2 regular expressions"},
    {.name = "min-duration",
     .type = PARAMETER_DURATION,
     .placeholder = "50us",
     .help = "keep events at least that long"},
    {.name = "bookmark",
     .type = PARAMETER_TEXT,
     .placeholder = "NAME",
     .help = "keep that bookmark's window and filters"},
    {.name = "named-filter",
     .type = PARAMETER_TEXT,
     .placeholder = "NAME",
     .help = "keep what that saved filter keeps"},
    {.name = "marker",
     .type = PARAMETER_TEXT,
     .placeholder = "PATTERN",
     .help = "the range, call or kernel that begins a step"},
    {.name = "keep-marker", .type = PARAMETER_FLAG, .help = "store --marker in the session"},
    {0},
};

const struct parameter session_parameters[] = {
    {.name = "session",
     .type = PARAMETER_TEXT,
     .placeholder = "DIR",
     .help = "the session directory; PROFILE.nsyscope unless told"},
    {0},
};

const struct parameter load_parameters[] = {
    {.name = "no-cache", .type = PARAMETER_FLAG, .help = "neither read nor write the cache"},
    {.name = "partial", .type = PARAMETER_FLAG, .help = "load only what --trim and --gpu need"},
    {.name = "threads",
     .type = PARAMETER_INTEGER,
     .placeholder = "N",
     .help = "use at most N threads",
     .least = 1,
     .most = 4096},
    {0},
};

const struct parameter output_parameters[] = {
    {.name = "format",
     .type = PARAMETER_CHOICE,
     .placeholder = FORMAT_NAMES,
     .help = "how to print"},
    {.name = "limit",
     .type = PARAMETER_INTEGER,
     .placeholder = "N",
     .help = "print at most N rows; 0 for all",
     .most = INT64_MAX},
    {.name = "output",
     .type = PARAMETER_TEXT,
     .placeholder = "FILE",
     .help = "write to FILE",
     .letter = 'o'},
    {.name = "ascii", .type = PARAMETER_FLAG, .help = "draw with plain ASCII"},
    {.name = "help", .type = PARAMETER_FLAG, .help = "show the flags", .letter = 'h'},
    {0},
};

struct parameter_lists command_parameters(const struct command *command)
{
    struct parameter_lists all = {0};
    size_t count = 0;
    if (command->parameters)
        all.lists[count++] = command->parameters;
    if (command->input == INPUT_PROFILES || command->input == INPUT_PATHS)
        all.lists[count++] = scope_parameters;
    if (command->input != INPUT_NONE && command->input != INPUT_FOLDER) {
        all.lists[count++] = session_parameters;
        all.lists[count++] = load_parameters;
    }
    all.lists[count] = output_parameters;
    return all;
}
