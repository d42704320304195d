/* Files that are compiled in, by src/tools/embed.sh. A list of them ends with a zeroed one. */
#pragma once

#include <strings.h>

struct embedded_file {
    const char *name;
    const char *text;
};

/* The name may be in any case. NULL where the list has no such file. */
static inline const char *embedded_text(const struct embedded_file *files, const char *name)
{
    while (files->name && strcasecmp(files->name, name) != 0)
        files++;
    return files->text;
}
