/* Shell completion, from the descriptors. The scripts in completion/ only ask `--complete`. */
#include <stdio.h>

#include "base/embedded.h"
#include "base/text.h"
#include "command/registry.h"
#include "parts.h"

extern const struct embedded_file completion_scripts[];

static void offer(const char *word, size_t length, const char *typed, const char *help)
{
    if (strlen(typed) <= length && text_starts_with(word, typed))
        printf("%.*s%s%s\n", (int)length, word, help ? "\t" : "", help ? help : "");
}

/* The first words of names, each once; or with `first`, the words that may follow that one. */
static void offer_commands(const struct command *const commands[], const char *first,
                           const char *typed)
{
    for (const struct command *const *each = commands; *each; each++) {
        const char *name = (*each)->name;
        size_t length = strcspn(name, " ");
        bool is_repeat = name[length] && each > commands &&
                         strcspn(each[-1]->name, " ") == length &&
                         !strncmp(each[-1]->name, name, length);
        if (!first && !is_repeat)
            offer(name, length, typed, name[length] ? NULL : (*each)->summary);
        if (first && name[length] && strlen(first) == length && text_starts_with(name, first))
            offer(name + length + 1, strlen(name + length + 1), typed, (*each)->summary);
    }
}

static void offer_flags(const struct command *command, const char *typed)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter **list = all.lists; *list; list++) {
        for (const struct parameter *each = *list; each->name; each++) {
            char *flag = memory_format("--%s", each->name);
            if (parameter_is_flag(each) && command_flag(command, flag) == each)
                offer(flag, strlen(flag), typed, each->help);
            free(flag);
        }
    }
}

/* Returns whether a file fits too. */
static bool offer_values(const struct parameter *parameter, const char *typed)
{
    bool has_choices = parameter_has_one_choice(parameter) || parameter->type == PARAMETER_CHOICES;
    for (const char *rest = parameter->placeholder; has_choices && *rest;) {
        size_t length = strcspn(rest, "|");
        offer(rest, length, typed, NULL);
        rest += length + (rest[length] != '\0');
    }
    return parameter->type == PARAMETER_TEXT;
}

bool complete_words(size_t count, char *const words[], const struct command *const front_ends[])
{
    if (!count--)
        return true;
    /* Bash makes three words of --format=csv. */
    bool is_at_sign = !strcmp(words[count], "=");
    const char *typed = is_at_sign ? "" : words[count];
    count -= count && !strcmp(words[count - 1], "=");
    size_t first = command_skip_flags(front_ends[0], count, words);
    size_t used = 0;
    const struct command *named = cli_find(front_ends, count - first, words + first, &used);
    const struct command *command = named ? named : front_ends[0];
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
    if (count <= first + 1) {
        const char *before =
            count > first && strcmp(words[first], "help") != 0 ? words[first] : NULL;
        offer_commands(registry, before, typed);
        offer_commands(front_ends, before, typed);
    }
    const struct parameter *word = command->parameters;
    if (named && count == first + used && word && !parameter_is_flag(word) &&
        parameter_has_one_choice(word))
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

const struct command completion_command = {
    .name = "completion",
    .summary = "the script that makes Tab complete these commands in a shell",
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_NONE,
    .parameters = (const struct parameter[]){{.name = "shell",
                                              .type = PARAMETER_WORD,
                                              .placeholder = "bash|zsh|fish",
                                              .help = "try: source <(nsyscope completion bash)"},
                                             {0}},
    .run = run,
};
