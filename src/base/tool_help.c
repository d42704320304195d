#include "base/tool_help.h"

#include "base/process.h"

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/*
 * The long option with which an entry starts, as in "-t, --trace=" or "-k [ --kernel-name ] arg";
 * or NULL. An entry's own text may have a line that starts with an option too, but further in.
 */
static const char *entry_option(const char *line)
{
    enum { DEEPEST_ENTRY = 2 };
    size_t indent = strspn(line, " \t");
    const char *word = line + indent;
    if (indent > DEEPEST_ENTRY || word[0] != '-' || !word[1])
        return NULL;
    if (word[1] != '-')
        word += 2 + strspn(word + 2, ", [");
    return word;
}

bool tool_help_lists(const struct tool_help *help, const char *option, const char *word)
{
    size_t length = strcspn(option, "=");
    for (const char *line = buffer_text(&help->text); *line; line = next_line(line)) {
        const char *own = entry_option(line);
        if (!own || strcspn(own, "= \r\n") != length || strncmp(own, option, length) != 0)
            continue;
        const char *end = next_line(line);
        while (*end && !entry_option(end))
            end = next_line(end);
        return !word || memmem(line, (size_t)(end - line), word, strlen(word));
    }
    return !help->text.count;
}

struct tool_help tool_help_ask(const char *const arguments[], const char *known_option,
                               const struct progress *progress)
{
    struct tool_help help = {0};
    struct process_options options = {.take = process_take_all, .context = &help.text};
    int status = 0;
    if (!process_run_with(arguments, &options, progress, NULL, &status, ERROR_IGNORED) ||
        !tool_help_lists(&help, known_option, NULL))
        tool_help_free(&help);
    return help;
}

void tool_help_free(struct tool_help *help)
{
    buffer_free(&help->text);
}
