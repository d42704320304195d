#include "request/command.h"

#include <ctype.h>
#include <strings.h>

const char *command_variant(const struct command *command, const char *word)
{
    size_t length = strlen(word);
    bool is_member = !strncasecmp(command->name, word, length) && command->name[length] == ' ';
    return is_member ? command->name + length + 1 : NULL;
}

void registry_add_variants(struct buffer *out, const char *word)
{
    for (const struct command *const *each = registry; *each; each++)
        if (command_variant(*each, word))
            buffer_add_item(out, ", ", command_variant(*each, word));
}

const struct command *registry_find(size_t count, char *const words[], size_t *used)
{
    const struct command *found = NULL;
    *used = 0;
    for (const struct command *const *each = registry; count && *each; each++) {
        const char *variant = command_variant(*each, words[0]);
        if (variant && count > 1 && !strcasecmp(variant, words[1])) {
            *used = 2;
            return *each;
        }
        if (!strchr(words[0], ' ') && !strcasecmp((*each)->name, words[0])) {
            *used = 1;
            found = *each;
        }
    }
    return found;
}

struct parameter_lists command_parameters(const struct command *command)
{
    struct parameter_lists all = {0};
    size_t count = 0;
    if (command->parameters)
        all.lists[count++] = (struct parameter_list){"Options", command->parameters};
    if (command->input == INPUT_PROFILES || command->input == INPUT_PATHS)
        all.lists[count++] = scope_flags;
    if (command->input != INPUT_NONE && command->input != INPUT_FOLDER) {
        all.lists[count++] = session_flags;
        all.lists[count++] = loading_flags;
    }
    all.lists[count] = output_flags;
    return all;
}

/* By its name if `length` is not 0, and else by its letter. A command's own flag comes first. */
static const struct parameter *find_flag(const struct command *command, const char *name,
                                         size_t length)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++) {
        for (const struct parameter *each = list->parameters; each->name; each++) {
            bool is_named = length ? !strncasecmp(each->name, name, length) && !each->name[length]
                                   : each->letter == *name;
            if (is_named && parameter_is_flag(each))
                return each;
        }
    }
    return NULL;
}

bool command_honours(const struct command *command, const struct parameter *parameter)
{
    unsigned ignored = command->ignores | (command->part == PART_LACKS ? COMMON_PARTIAL : 0);
    if (parameter->common & ignored)
        return false;
    return !parameter_is_flag(parameter) ||
           find_flag(command, parameter->name, strlen(parameter->name)) == parameter;
}

const struct parameter *command_flag(const struct command *command, const char *word)
{
    size_t length = strcspn(word, "=");
    if (length > 2 && word[0] == '-' && word[1] == '-')
        return find_flag(command, word + 2, length - 2);
    if (length == 2 && word[0] == '-' && isalpha((unsigned char)word[1]))
        return find_flag(command, word + 1, 0);
    return NULL;
}

char *parameter_placeholder(const struct parameter *parameter)
{
    struct buffer text = buffer_of(parameter->placeholder ? parameter->placeholder : "");
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        buffer_add_item(&text, "|", *choice);
    return buffer_take(&text);
}
