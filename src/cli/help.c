/* --help, from the descriptors. */
#include <stdio.h>

#include "base/text.h"
#include "command/registry.h"
#include "parts.h"

enum { HELP_COLUMN = 24 };

static void print_entry(const char *name, const char *help)
{
    if (strlen(name) >= HELP_COLUMN - 1) {
        printf("  %s\n", name);
        name = "";
    }
    printf("  %-*s%s\n", HELP_COLUMN, name, help);
}

static void print_parameters(const char *title, const struct parameter *parameters)
{
    printf("\n%s:\n", title);
    for (const struct parameter *each = parameters; each->name; each++) {
        struct buffer name = {0};
        if (each->letter)
            buffer_format(&name, "-%c, ", each->letter);
        if (parameter_is_flag(each))
            buffer_format(&name, "--%s ", each->name);
        buffer_add(&name, each->placeholder ? each->placeholder : "");
        print_entry(buffer_text(&name), each->help);
        buffer_free(&name);
    }
}

static void print_lists(const struct command *command)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter **list = all.lists; *list; list++)
        print_parameters(*list == scope_parameters     ? "Scope"
                         : *list == session_parameters ? "Session"
                         : *list == load_parameters    ? "Loading"
                         : *list == output_parameters  ? "Output"
                                                       : "Options",
                         *list);
}

void help_print_overview(const struct command *const front_ends[])
{
    puts("nsyscope: browse NVIDIA Nsight Systems profiles in a terminal\n"
         "\n"
         "usage: nsyscope PROFILE... [flags]   open the viewer; ? lists its keys\n"
         "       nsyscope [DIR]                choose among a folder's profiles\n"
         "       nsyscope COMMAND ...          run one; COMMAND --help has its flags\n"
         "       nsyscope --version\n"
         "\n"
         "A PROFILE is a SQLite export, a .nsys-rep or .qdrep that nsys converts,\n"
         "or a session directory.\n"
         "\n"
         "Commands:");
    for (const struct command *const *each = registry; *each; each++)
        print_entry((*each)->name, (*each)->summary);
    for (const struct command *const *each = front_ends; *each; each++)
        print_entry((*each)->name, (*each)->summary);
    print_lists(front_ends[0]);
    puts("\nExit codes: 0 done, 1 a gate or check failed, 2 wrong usage, 3 an input or\n"
         "output failed, 130 cancelled.\n"
         "The manual is nsyscope(1).");
}

bool help_print_group(const char *word)
{
    bool any = false;
    for (const struct command *const *each = registry; *each; each++) {
        if (!text_starts_with((*each)->name, word) || (*each)->name[strlen(word)] != ' ')
            continue;
        print_entry((*each)->name, (*each)->summary);
        any = true;
    }
    return any;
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
    if (command->usage) {
        printf("usage: nsyscope %s %s\n\n%s\n", command->name, command->usage, command->summary);
        print_lists(command);
        return;
    }
    printf("usage: nsyscope %s", command->name);
    for (const struct parameter *each = command->parameters; each && each->name; each++)
        if (each->type == PARAMETER_WORD)
            printf(" %s", each->placeholder);
    printf("%s", inputs[command->input]);
    for (const struct parameter *each = command->parameters; each && each->name; each++)
        if (each->type == PARAMETER_LAST_WORD)
            printf(each->is_optional ? " [%s]" : " %s", each->placeholder);
    printf(" [flags]\n\n%s\n", command->summary);
    print_lists(command);
}
