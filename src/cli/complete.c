/* Shell completion, from the descriptors. The scripts in completion/ only ask `--complete`. */
#include <stdio.h>

#include "base/embedded.h"
#include "base/text.h"
#include "cli/cli.h"
#include "parts.h"

extern const struct embedded_file completion_scripts[];

static void offer(const char *word, const char *typed, const char *help)
{
    if (text_starts_with(word, typed))
        printf("%s%s%s\n", word, help ? "\t" : "", help ? help : "");
}

static void offer_first_words(const char *typed)
{
    for (const struct command *const *each = registry; *each; each++)
        if (!strchr((*each)->name, ' '))
            offer((*each)->name, typed, (*each)->summary);
    for (const struct family *family = families; family->word; family++) {
        size_t used = 0;
        char *word = memory_text(family->word);
        if (!registry_find(1, &word, &used))
            offer(word, typed, NULL);
        free(word);
    }
}

static void offer_variants(const char *first, const char *typed)
{
    for (const struct command *const *each = registry; *each; each++)
        if (command_variant(*each, first))
            offer(command_variant(*each, first), typed, (*each)->summary);
}

static void offer_flags(const struct command *command, const char *typed)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++) {
        for (const struct parameter *each = list->parameters; each->name; each++) {
            char *flag = memory_format("--%s", each->name);
            if (parameter_is_flag(each) && command_honours(command, each))
                offer(flag, typed, each->help);
            free(flag);
        }
    }
}

/* Returns whether a file fits too. */
static bool offer_values(const struct parameter *parameter, const char *typed)
{
    for (const char *const *choice = parameter->choices; choice && *choice; choice++)
        offer(*choice, typed, NULL);
    return parameter->type == PARAMETER_TEXT;
}

bool complete_words(size_t count, char *const words[])
{
    if (!count--)
        return true;
    /* Bash makes three words of --format=csv. */
    bool is_at_sign = !strcmp(words[count], "=");
    const char *typed = is_at_sign ? "" : words[count];
    count -= count && !strcmp(words[count - 1], "=");
    size_t first = command_skip_flags(cli_default_command(), count, words);
    size_t used = 0;
    const struct command *named = registry_find(count - first, words + first, &used);
    const struct command *command = named ? named : cli_default_command();
    for (size_t i = 0; i < count; i++)
        if (!strcmp(words[i], "--"))
            return true;

    const struct parameter *flag = count ? command_flag(command, words[count - 1]) : NULL;
    if (flag && flag->type != PARAMETER_FLAG)
        return offer_values(flag, typed);
    if (*typed == '-') {
        offer_flags(command, typed);
        return false;
    }
    if (count == first || (count == first + 1 && !strcmp(words[first], "help")))
        offer_first_words(typed);
    else if (count == first + 1)
        offer_variants(words[first], typed);
    const struct parameter *word = command->parameters;
    if (named && count == first + used && word && !parameter_is_flag(word) && word->choices)
        return offer_values(word, typed);
    return command->input != INPUT_NONE;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *shell = request_text(request, "shell", "");
    const char *script = embedded_text(completion_scripts, shell);
    if (!script)
        return error_usage(error, "'%s' is not one of bash, zsh and fish", shell);
    result->is_written = true;
    fputs(script, result->stream);
    return true;
}

static const struct parameter parameters[] = {
    {"shell", PARAMETER_WORD, .choices = CHOICES("bash", "zsh", "fish"),
     .help = "the shell; try: source <(nsyscope completion bash)"},
    {0},
};

const struct command completion_command = {
    .name = "completion",
    .summary = "print a shell script for Tab completion",
    .group = GROUP_SET_UP,
    .ignores = COMMON_FORMAT | COMMON_LIMIT | COMMON_ASCII,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_NONE,
    .parameters = parameters,
    .run = run,
};
