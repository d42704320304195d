#include "command/registry.h"

#include <strings.h>

#define LIST_COMMAND(name) &name##_command,
const struct command *const registry[] = {COMMANDS(LIST_COMMAND) NULL};

void registry_add_variants(struct buffer *out, const char *word)
{
    for (const struct command *const *each = registry; *each; each++) {
        if (!strncasecmp((*each)->name, word, strlen(word)) && (*each)->name[strlen(word)] == ' ') {
            buffer_separate(out, ", ");
            buffer_add(out, (*each)->name + strlen(word) + 1);
        }
    }
}

/* How many of the words make up `name`, or 0. */
static size_t words_naming(const char *name, size_t count, char *const words[])
{
    for (size_t used = 0; used < count; used++) {
        size_t length = strcspn(name, " ");
        if (strlen(words[used]) != length || strncasecmp(name, words[used], length) != 0)
            break;
        if (!name[length])
            return used + 1;
        name += length + 1;
    }
    return 0;
}

const struct command *registry_find(const struct command *const commands[], size_t count,
                                    char *const words[], size_t *used)
{
    const struct command *found = NULL;
    *used = 0;
    for (; *commands; commands++) {
        size_t length = words_naming((*commands)->name, count, words);
        if (length > *used) {
            found = *commands;
            *used = length;
        }
    }
    return found;
}
