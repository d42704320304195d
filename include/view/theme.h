/* What each thing looks like with 256, 8 or no colours, on dark and light terminals alike. */
#pragma once

#include "trace/event.h"

enum attribute { ATTRIBUTE_BOLD = 1, ATTRIBUTE_REVERSE = 2, ATTRIBUTE_UNDERLINE = 4 };

/* A colour is the terminal's number plus one, so that a zeroed style is the terminal's own. */
struct style {
    uint16_t foreground;
    uint16_t background;
    uint8_t attributes;
};

enum colouring {
    COLOUR_BY_FAMILY, /* GPU work; ranges go by name */
    COLOUR_BY_NAME,
    COLOUR_BY_KIND,
    COLOUR_AS_RECORDED, /* by family, but for ranges that were given a colour */
};

struct theme {
    int colours; /* 256, 8 or 0 */
    bool ascii;
    enum colouring colouring;
};

enum look {
    LOOK_PLAIN,
    LOOK_STRONG,
    LOOK_FAINT,
    LOOK_ACCENT,
    LOOK_WARNING,
    LOOK_ERROR,
    LOOK_BAR, /* the header */
    LOOK_BAR_STRONG,
    LOOK_BAR_ALERT,
    LOOK_SELECTED,
    LOOK_SELECTED_ELSEWHERE, /* in a pane that does not have the keys */
    LOOK_HIDDEN,             /* what the filter leaves out */
    LOOK_DIM,                /* what is off the critical path, */
    LOOK_DIM_BAR,            /* and a bar that is */
    LOOKS,
};

struct style theme_look(const struct theme *theme, enum look look);

/* The second shade sets an event off from a neighbour, and the third makes it stand out. */
enum shade { SHADE_USUAL, SHADE_SECOND, SHADE_VIVID, SHADES };

/* An event's colour as ink, and as a bar with text on it. */
struct style theme_ink(const struct theme *theme, struct event event, enum shade shade);
struct style theme_bar(const struct theme *theme, struct event event, enum shade shade);

/* A bar for "function (module)", in a colour that its module has everywhere. */
struct style theme_function(const struct theme *theme, const char *name, enum shade shade);

/* As ink. A family has none where work is coloured by name. */
struct style theme_activity(const struct theme *theme, enum activity activity);
struct style theme_family(const struct theme *theme, unsigned work_family);
