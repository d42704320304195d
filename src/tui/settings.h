/* What the config panel changes, kept in config.json. Each setting is one of a few words. */
#pragma once

#include "base/error.h"

enum setting {
    SETTING_OVERVIEW,
    SETTING_GPU_RANGES,
    SETTING_COPIES,
    SETTING_THREAD_RANGES,
    SETTING_MARKS,
    SETTING_CALLS,
    SETTING_METRICS,
    SETTING_OS,
    SETTING_MPI,
    SETTING_OVERHEAD,
    SETTING_MINOR_THREADS,
    SETTING_COLOURS,
    SETTING_COLOURING,
    SETTING_CHARACTERS,
    SETTING_LAYOUT,
    SETTING_TREE_SIZE,
    SETTING_MOUSE,
    SETTINGS,
};

enum { COLOURS_AUTO, COLOURS_256, COLOURS_8, COLOURS_NONE };
enum { LAYOUT_STACKED, LAYOUT_SIDE_BY_SIDE, LAYOUT_ONE_PANE };
enum { SIZE_MEDIUM, SIZE_LARGE, SIZE_SMALL };
enum { CHOICE_ON, CHOICE_OFF };
enum { EXTRA_OFF, EXTRA_ON }; /* for what is off unless it is asked for */
enum { CHARACTERS_AUTO, CHARACTERS_ASCII };

struct setting_entry {
    const char *key;
    const char *title;
    const char *choices[5]; /* the default first, and NULL last */
};

extern const struct setting_entry setting_entries[SETTINGS];

/* Zeroed, they are the defaults. */
struct settings {
    int choice[SETTINGS];
};

/* Keeps what it can read. A missing file is no failure. */
bool settings_load(struct settings *settings, struct error *error);

/* Changes only that one in the file, and leaves a damaged or newer file as it is. */
bool settings_save(const struct settings *settings, enum setting setting, struct error *error);
