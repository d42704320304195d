#include "view/theme.h"

#include <xxhash.h>

#define COLOUR(number) ((number) + 1)

enum { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
enum { INK_DARK = 16, INK_LIGHT = 231 };

/* For 256, 8 and no colours. */
static const struct style looks[LOOKS][3] = {
    [LOOK_STRONG] = {{0, 0, ATTRIBUTE_BOLD}, {0, 0, ATTRIBUTE_BOLD}, {0, 0, ATTRIBUTE_BOLD}},
    [LOOK_FAINT] = {{COLOUR(244), 0, 0}},
    [LOOK_ACCENT] = {{COLOUR(32), 0, ATTRIBUTE_BOLD},
                     {0, 0, ATTRIBUTE_BOLD},
                     {0, 0, ATTRIBUTE_BOLD}},
    [LOOK_WARNING] = {{COLOUR(172), 0, 0}, {COLOUR(YELLOW), 0, 0}},
    [LOOK_ERROR] = {{COLOUR(167), 0, ATTRIBUTE_BOLD},
                    {COLOUR(RED), 0, ATTRIBUTE_BOLD},
                    {0, 0, ATTRIBUTE_BOLD}},
    [LOOK_BAR] = {{COLOUR(252), COLOUR(237), 0},
                  {COLOUR(WHITE), COLOUR(BLUE), 0},
                  {0, 0, ATTRIBUTE_REVERSE}},
    [LOOK_BAR_STRONG] = {{COLOUR(231), COLOUR(237), ATTRIBUTE_BOLD},
                         {COLOUR(WHITE), COLOUR(BLUE), ATTRIBUTE_BOLD},
                         {0, 0, ATTRIBUTE_REVERSE | ATTRIBUTE_BOLD}},
    [LOOK_BAR_ALERT] = {{COLOUR(221), COLOUR(237), ATTRIBUTE_BOLD},
                        {COLOUR(YELLOW), COLOUR(BLUE), ATTRIBUTE_BOLD},
                        {0, 0, ATTRIBUTE_REVERSE | ATTRIBUTE_BOLD}},
    [LOOK_SELECTED] = {{0, 0, ATTRIBUTE_REVERSE | ATTRIBUTE_BOLD},
                       {0, 0, ATTRIBUTE_REVERSE | ATTRIBUTE_BOLD},
                       {0, 0, ATTRIBUTE_REVERSE | ATTRIBUTE_BOLD}},
    [LOOK_SELECTED_ELSEWHERE] = {{COLOUR(231), COLOUR(240), 0},
                                 {0, 0, ATTRIBUTE_BOLD},
                                 {0, 0, ATTRIBUTE_BOLD}},
    [LOOK_HIDDEN] = {{COLOUR(242), 0, 0}},
    [LOOK_DIM] = {{COLOUR(240), 0, 0}},
    [LOOK_DIM_BAR] = {{COLOUR(245), COLOUR(237), 0}},
};

struct style theme_look(const struct theme *theme, enum look look)
{
    return looks[look][theme->colours >= 256 ? 0 : theme->colours ? 1 : 2];
}

/*
 * Mid-tones, which show on dark and on light terminals. GPU work is the lighter, with dark text;
 * ranges are the darker, with light text.
 */
struct hue {
    uint8_t shades[SHADES];
    uint8_t basic;
};

static const struct hue family_hues[WORK_FAMILIES] = {
    [FAMILY_OTHER] = {{109, 108, 73}, CYAN},
    [FAMILY_GEMM] = {{74, 68, 39}, CYAN},
    [FAMILY_CONVOLUTION] = {{37, 36, 80}, CYAN},
    [FAMILY_ATTENTION] = {{71, 107, 77}, GREEN},
    [FAMILY_REDUCTION] = {{143, 144, 185}, GREEN},
    [FAMILY_ELEMENTWISE] = {{140, 104, 177}, WHITE},
    [FAMILY_LAYOUT] = {{137, 138, 173}, RED},
    [FAMILY_OPTIMIZER] = {{167, 131, 203}, RED},
    [FAMILY_COMMUNICATION] = {{175, 169, 205}, MAGENTA},
    [WORK_COPY] = {{179, 178, 215}, YELLOW},
    [WORK_GRAPH] = {{110, 111, 75}, CYAN},
};
/* For kernels by name. None is near the colours of communication, copies or waits. */
static const struct hue compute_hues[] = {
    {{74, 68, 39}, CYAN}, {{72, 71, 77}, GREEN},  {{110, 111, 75}, CYAN}, {{108, 107, 76}, GREEN},
    {{73, 37, 44}, CYAN}, {{114, 78, 41}, GREEN}, {{75, 69, 33}, CYAN},   {{79, 43, 42}, GREEN},
};
static const struct hue range_hues[] = {
    {{24, 25, 26}, BLUE},    {{60, 61, 62}, BLUE},  {{29, 23, 28}, WHITE}, {{95, 96, 131}, WHITE},
    {{30, 31, 32}, BLUE},    {{97, 96, 98}, WHITE}, {{25, 24, 26}, BLUE},  {{61, 60, 62}, BLUE},
    {{101, 65, 100}, WHITE}, {{66, 67, 31}, BLUE},
};
static const struct hue activity_hues[] = {
    [ACTIVITY_SYNC] = {{174, 138, 210}, RED},
    [ACTIVITY_LAUNCH] = {{103, 104, 105}, CYAN},
    [ACTIVITY_CALL] = {{247, 245, 146}, WHITE},
    [ACTIVITY_RANGE] = {{60, 61, 62}, BLUE},
};

static struct hue activity_hue(enum activity activity)
{
    static const unsigned families[] = {[ACTIVITY_COMPUTE] = FAMILY_GEMM,
                                        [ACTIVITY_NCCL] = FAMILY_COMMUNICATION,
                                        [ACTIVITY_COPY] = WORK_COPY};
    return activity < LENGTH(families) ? family_hues[families[activity]] : activity_hues[activity];
}

static uint8_t cube_level(uint32_t channel)
{
    channel &= 0xFF;
    return (uint8_t)(channel < 48 ? 0 : channel < 115 ? 1 : (channel - 35) / 40);
}

/* The nearest in xterm's 6 x 6 x 6 cube. */
static struct hue recorded_hue(uint32_t rgb, bool *is_light)
{
    uint8_t red = cube_level(rgb >> 16);
    uint8_t green = cube_level(rgb >> 8);
    uint8_t blue = cube_level(rgb);
    uint8_t number = (uint8_t)(16 + 36 * red + 6 * green + blue);
    uint8_t basic = (uint8_t)((red > 2) | (green > 2) << 1 | (blue > 2) << 2);
    *is_light = 3 * red + 6 * green + blue > 22;
    return (struct hue){{number, number, number}, basic == BLACK ? BLUE : basic};
}

/* By the text, so that a name has its colour in every file. */
static uint64_t name_hash(const char *name)
{
    return XXH3_64bits(name, strnlen(name, 128));
}

static struct hue hue_of(const struct theme *theme, struct event event, bool *is_light)
{
    const struct event_class *event_class = event_class_of(event);
    bool is_range = event_class->activity == ACTIVITY_RANGE;
    *is_light = !is_range;
    if (theme->colouring == COLOUR_AS_RECORDED && (event_class->flags & CLASS_HAS_COLOUR))
        return recorded_hue(event_class->range.colour, is_light);
    if (theme->colouring == COLOUR_BY_KIND ||
        (!is_range && event_class->activity != ACTIVITY_COMPUTE))
        return activity_hue(event_class->activity);
    if (!is_range && theme->colouring != COLOUR_BY_NAME)
        return family_hues[class_work_family(event_class)];
    uint64_t hash =
        name_hash(profile_string(event.profile, is_range ? event_class->group : event_class->name));
    return is_range ? range_hues[hash % LENGTH(range_hues)]
                    : compute_hues[hash % LENGTH(compute_hues)];
}

static struct style ink_of(const struct theme *theme, struct hue hue, enum shade shade)
{
    if (theme->colours >= 256)
        return (struct style){.foreground = COLOUR(hue.shades[shade])};
    /* White ink would vanish on a light terminal. */
    return (struct style){.foreground =
                              theme->colours && hue.basic != WHITE ? COLOUR(hue.basic) : 0};
}

struct style theme_ink(const struct theme *theme, struct event event, enum shade shade)
{
    bool is_light = false;
    return ink_of(theme, hue_of(theme, event, &is_light), shade);
}

struct style theme_activity(const struct theme *theme, enum activity activity)
{
    return ink_of(theme, activity_hue(activity), SHADE_USUAL);
}

struct style theme_family(const struct theme *theme, unsigned work_family)
{
    bool computes = work_family != FAMILY_COMMUNICATION && work_family != WORK_COPY;
    if (computes && theme->colouring == COLOUR_BY_NAME)
        return (struct style){0};
    if (computes && theme->colouring == COLOUR_BY_KIND)
        return theme_activity(theme, ACTIVITY_COMPUTE);
    return ink_of(theme, family_hues[work_family], SHADE_USUAL);
}

static struct style bar_of(const struct theme *theme, struct hue hue, bool is_light,
                           enum shade shade)
{
    if (theme->colours >= 256)
        return (struct style){COLOUR(is_light ? INK_DARK : INK_LIGHT), COLOUR(hue.shades[shade]),
                              0};
    /* A white bar would look selected. */
    uint8_t basic = hue.basic == WHITE ? BLUE : hue.basic;
    if (theme->colours)
        return (struct style){COLOUR(basic == BLUE ? WHITE : BLACK), COLOUR(basic), 0};
    return (struct style){0};
}

struct style theme_bar(const struct theme *theme, struct event event, enum shade shade)
{
    bool is_light = false;
    struct hue hue = hue_of(theme, event, &is_light);
    return bar_of(theme, hue, is_light, shade);
}

struct style theme_function(const struct theme *theme, const char *name, enum shade shade)
{
    const char *module = strrchr(name, '(');
    return bar_of(theme, range_hues[name_hash(module ? module : name) % LENGTH(range_hues)], false,
                  shade);
}
