/* --help, from the descriptors. */
#include <stdio.h>

#include "parts.h"

enum { COMMAND_COLUMN = 14, VARIANT_COLUMN = 22, FLAG_COLUMN = 24 };

static void print_entry(int column, const char *name, const char *help)
{
    if (strlen(name) >= (size_t)column) {
        printf("  %s\n", name);
        name = "";
    }
    printf("  %-*s%s\n", column, name, help);
}

static void print_parameter(const struct parameter *parameter)
{
    struct buffer name = {0};
    char *placeholder = parameter_placeholder(parameter);
    if (parameter->letter)
        buffer_format(&name, "-%c, ", parameter->letter);
    if (parameter_is_flag(parameter))
        buffer_format(&name, "--%s ", parameter->name);
    buffer_add(&name, placeholder);
    print_entry(FLAG_COLUMN, buffer_text(&name), parameter->help);
    free(placeholder);
    buffer_free(&name);
}

static void print_parameters(const struct command *command)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++) {
        bool has_title = false;
        for (const struct parameter *each = list->parameters; each->name; each++) {
            if (!command_honours(command, each))
                continue;
            if (!has_title)
                printf("\n%s:\n", list->title);
            has_title = true;
            print_parameter(each);
        }
    }
}

static void print_group(enum help_group group)
{
    static const char *const titles[GROUPS] = {[GROUP_LOOK] = "Look at a profile",
                                               [GROUP_TUNE] = "Find a fix and verify it",
                                               [GROUP_SHARE] = "Share what you found",
                                               [GROUP_SET_UP] = "Set up"};
    printf("\n%s:\n", titles[group]);
    for (const struct command *const *each = registry; *each; each++)
        if ((*each)->group == group)
            print_entry(COMMAND_COLUMN, (*each)->name, (*each)->summary);
    for (const struct family *family = families; family->word; family++) {
        char *name = memory_format("%s ...", family->word);
        if (family->group == group)
            print_entry(COMMAND_COLUMN, name, family->summary);
        free(name);
    }
}

void help_print_overview(void)
{
    puts("usage: nsyscope PROFILE... [flags]   open the viewer; ? lists its keys\n"
         "       nsyscope [DIR]                choose among a folder's profiles\n"
         "       nsyscope COMMAND ...          run a command; add --help for its flags\n"
         "       nsyscope --version\n"
         "A PROFILE is an Nsight Systems report or export, a PyTorch trace, or a session.");
    for (enum help_group group = GROUP_LOOK; group < GROUPS; group++)
        print_group(group);
    puts("\nnsyscope view --help lists the viewer's flags. The manual is nsyscope(1).\n"
         "Exit codes: 0 done, 1 a gate or check failed, 2 wrong usage, 3 I/O failed.");
}

bool help_print_variants(const char *word, const char *lead)
{
    bool has_any = false;
    for (const struct command *const *each = registry; *each; each++) {
        if (!command_variant(*each, word))
            continue;
        if (!has_any)
            printf("%snsyscope %s COMMAND, where COMMAND --help lists its flags:\n", lead, word);
        has_any = true;
        print_entry(VARIANT_COLUMN, command_variant(*each, word), (*each)->summary);
    }
    return has_any;
}

static void print_words(const struct command *command, enum parameter_type type)
{
    for (const struct parameter *each = command->parameters; each && each->name; each++) {
        char *placeholder = parameter_placeholder(each);
        if (each->type == type)
            printf(each->is_optional ? " [%s]" : " %s", placeholder);
        free(placeholder);
    }
}

void help_print_command(const struct command *command)
{
    static const char *const inputs[] = {
        [INPUT_NONE] = "",
        [INPUT_FOLDER] = " [DIR]",
        [INPUT_PROFILES] = " PROFILE...",
        [INPUT_PATHS] = " PROFILE...",
        [INPUT_SESSION] = " PROFILE...",
        [INPUT_ANY] = " [PROFILE...]",
    };
    printf("usage: nsyscope %s", command->name);
    if (command->usage) {
        printf(" %s", command->usage);
    } else {
        print_words(command, PARAMETER_WORD);
        printf("%s", inputs[command->input]);
        print_words(command, PARAMETER_LAST_WORD);
        printf(" [flags]");
    }
    printf("\n\n%s\n", command->summary);
    help_print_variants(command->name, "\n");
    print_parameters(command);
}
