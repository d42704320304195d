#include "action.h"

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>

#define SECTION_ENTRY(title) {ACTION_NONE, NULL, title},
#define ACTION_ENTRY(constant, name, help) {ACTION_##constant, name, help},
const struct action_entry action_entries[] = {
    ACTIONS(SECTION_ENTRY, ACTION_ENTRY){ACTION_NONE, NULL, NULL}};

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
