#include "action.h"

#include <ctype.h>
#include <stddef.h>

#define SECTION_ENTRY(title) {.help = (title)},
#define DO_ENTRY(constant, name, help, handler, flags) \
    {ACTION_##constant, name, help, flags, handler, NULL},
#define PANE_ENTRY(constant, name, help, pane, flags) \
    {ACTION_##constant, name, help, flags, NULL, &(pane)},
#define LOCAL_ENTRY(constant, name, help, flags) {ACTION_##constant, name, help, flags, NULL, NULL},
const struct action_entry action_entries[] = {
    ACTIONS(SECTION_ENTRY, DO_ENTRY, PANE_ENTRY, LOCAL_ENTRY){0}};

const struct action_entry *action_entry_of(enum action action)
{
    const struct action_entry *entry = action_entries;
    while (entry->help && entry->action != action)
        entry++;
    return entry;
}

bool action_has(enum action action, unsigned flags)
{
    return (action_entry_of(action)->flags & flags) != 0;
}

static bool spells(const char *typed, const char *name)
{
    for (; *name; typed++, name++)
        if ((*typed == '_' ? '-' : tolower((unsigned char)*typed)) != *name)
            return false;
    return !*typed;
}

enum action action_named(const char *name)
{
    for (const struct action_entry *entry = action_entries; entry->help; entry++)
        if (entry->name && spells(name, entry->name))
            return entry->action;
    return spells(name, "none") ? ACTION_NONE : ACTION_COUNT;
}
