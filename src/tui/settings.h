/* What the config panel changes, kept in config.json. Each setting is one of a few words. */
#pragma once

#include "base/error.h"
#include "view/lanes.h"

#define SETTING_ENUMERATOR(event, role, ...) SETTING_##role,

enum setting {
    SETTING_OVERVIEW,
    SETTING_GPU_RANGES,
    SETTING_COPIES,
    ANNOTATION_KINDS(SETTING_ENUMERATOR) CUDA_CALL_KIND(SETTING_ENUMERATOR) SETTING_METRICS,
    BACKGROUND_KINDS(SETTING_ENUMERATOR) SETTING_MINOR_THREADS,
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
enum { CHARACTERS_AUTO, CHARACTERS_ASCII };

struct setting_entry {
    const char *key;
    const char *title;
    const char *choices[5]; /* the default first, and NULL last */
    enum lane_kind lanes;   /* the lanes that it shows or hides, where it does */
};

struct setting_entry setting_entry(enum setting setting);

/* Zeroed, they are the defaults. */
struct settings {
    int choice[SETTINGS];
};

void settings_hide_lanes(const struct settings *settings, struct lanes *lanes);

/* Keeps what it can read. A missing file is no failure. */
bool settings_load(struct settings *settings, struct error *error);

/* Changes only that one in the file, and leaves a damaged or newer file as it is. */
bool settings_save(const struct settings *settings, enum setting setting, struct error *error);
