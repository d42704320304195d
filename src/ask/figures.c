/*
 * Finds the figures of an answer that its evidence does not have. A figure is there if a value of
 * the same kind rounds to it. That does not show that it is said of the right thing.
 */
#include <ctype.h>

#include "base/file.h"
#include "base/text.h"
#include "inquiry.h"

enum kind { KIND_PLAIN, KIND_TIME, KIND_BYTES, KIND_SHARE, KIND_FACTOR };

struct figure {
    enum kind kind;
    double value; /* in nanoseconds, bytes or parts of one */
    double slack; /* half of its last digit */
    const char *start;
    const char *end;
};

typedef VEC(struct figure) vec_figures;

static const struct unit {
    const char *name; /* it may take an s */
    enum kind kind;
    double size;
} units[] = {
    {"ns", KIND_TIME, 1},          {"nanosecond", KIND_TIME, 1},
    {"us", KIND_TIME, 1e3},        {"\u00b5s", KIND_TIME, 1e3},
    {"\u03bcs", KIND_TIME, 1e3},   {"microsecond", KIND_TIME, 1e3},
    {"ms", KIND_TIME, 1e6},        {"millisecond", KIND_TIME, 1e6},
    {"s", KIND_TIME, 1e9},         {"sec", KIND_TIME, 1e9},
    {"second", KIND_TIME, 1e9},    {"min", KIND_TIME, 6e10},
    {"minute", KIND_TIME, 6e10},   {"B", KIND_BYTES, 1},
    {"byte", KIND_BYTES, 1},       {"kB", KIND_BYTES, 1e3},
    {"KB", KIND_BYTES, 1e3},       {"MB", KIND_BYTES, 1e6},
    {"GB", KIND_BYTES, 1e9},       {"TB", KIND_BYTES, 1e12},
    {"KiB", KIND_BYTES, 0x1p10},   {"MiB", KIND_BYTES, 0x1p20},
    {"GiB", KIND_BYTES, 0x1p30},   {"%", KIND_SHARE, 0.01},
    {"percent", KIND_SHARE, 0.01}, {"x", KIND_FACTOR, 1},
    {"\u00d7", KIND_FACTOR, 1},    {"k", KIND_PLAIN, 1e3},
    {"million", KIND_PLAIN, 1e6},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *read_number(const char *at, struct figure *figure)
{
    double place = 1;
    for (; is_digit(*at) || (*at == ',' && strspn(at + 1, "0123456789") == 3); at++) {
        if (*at == ',')
            continue;
        figure->value = figure->value * 10 + (*at - '0');
    }
    if (*at == '.' && is_digit(at[1])) {
        for (at++; is_digit(*at); at++) {
            place /= 10;
            figure->value += place * (*at - '0');
        }
    }
    figure->slack = place / 2;
    return at;
}

static const struct unit *read_unit(const char **text)
{
    const char *at = **text == '-' ? *text + 1 : text_skip_spaces(*text);
    if (text_starts_with(at, "\u202f"))
        at += strlen("\u202f");
    for (const struct unit *unit = units; unit < units + LENGTH(units); unit++) {
        if (!text_starts_with(at, unit->name))
            continue;
        const char *end = at + strlen(unit->name);
        end += *end == 's';
        if (!is_in_word(*end)) {
            *text = end;
            return unit;
        }
    }
    return NULL;
}

/* In "3-5 ms" and "3 to 5 ms", the first number has the unit of the second. */
static const struct unit *unit_of_range(const char *at)
{
    static const char *const joints[] = {"-", "\u2013", " to "};
    for (size_t i = 0; i < LENGTH(joints); i++) {
        if (text_starts_with(at, joints[i]) && is_digit(at[strlen(joints[i])])) {
            at = read_number(at + strlen(joints[i]), &(struct figure){0});
            return read_unit(&at);
        }
    }
    return NULL;
}

/* Digits in a name such as sm90, and the numbers of a list, are no figures. */
static void read_figures(vec_figures *figures, const char *text)
{
    for (const char *at = text; *at;) {
        if (!is_digit(*at)) {
            bool is_word = is_in_word(*at);
            for (at++; is_word && is_in_word(*at);)
                at++;
            continue;
        }
        struct figure figure = {.start = at};
        at = read_number(at, &figure);
        bool is_item = (figure.start == text || figure.start[-1] == '\n') &&
                       (text_starts_with(at, ". ") || text_starts_with(at, ") "));
        const struct unit *unit = read_unit(&at);
        unit = unit ? unit : unit_of_range(at);
        if (unit)
            figure = (struct figure){unit->kind, figure.value * unit->size,
                                     figure.slack * unit->size, figure.start, NULL};
        figure.end = at;
        if (!is_item && !is_in_word(*at))
            vec_push(figures, figure);
    }
}

static void read_value(vec_figures *known, const char *key, const json_t *value)
{
    if (json_is_string(value) && strcmp(key, "command") != 0)
        read_figures(known, json_string_value(value));
    if (!json_is_number(value))
        return;
    double number = json_number_value(value);
    struct figure figure = {.value = number < 0 ? -number : number};
    if (file_has_suffix(key, "_ns"))
        figure.kind = KIND_TIME;
    else if (strstr(key, "bytes"))
        figure.kind = KIND_BYTES;
    else if (strstr(key, "share") || !strcmp(key, "occupancy") || !strcmp(key, "mfu"))
        figure.kind = KIND_SHARE;
    vec_push(known, figure);
}

static void read_evidence(vec_figures *known, json_t *evidence)
{
    json_t *pending = json_pack("[O]", evidence);
    for (size_t next = 0; next < json_array_size(pending); next++) {
        json_t *holder = json_array_get(pending, next);
        const char *key = NULL;
        json_t *value = NULL;
        read_value(known, "", json_is_string(holder) ? holder : NULL);
        json_array_extend(pending, holder);
        json_object_foreach (holder, key, value) {
            if (json_is_object(value) || json_is_array(value))
                json_array_append(pending, value);
            else
                read_value(known, key, value);
        }
    }
    json_decref(pending);
}

static bool is_known(const struct figure *figure, const vec_figures *known)
{
    vec_each (each, known) {
        double distance = MAX(each->value - figure->value, figure->value - each->value);
        bool is_alike =
            each->kind == figure->kind || (figure->kind == KIND_PLAIN && each->value >= 1000);
        if (is_alike && distance <= figure->slack * (1 + 1e-9))
            return true;
    }
    return false;
}

/* What an earlier answer said stands, except what was flagged there. */
static void read_turn(vec_figures *known, json_t *turn)
{
    vec_figures said = {0};
    vec_figures flagged = {0};
    read_figures(&said, document_get_text(turn, "answer", ""));
    if (json_object_get(turn, "flagged"))
        read_evidence(&flagged, json_object_get(turn, "flagged"));
    vec_each (figure, &said)
        if (!is_known(figure, &flagged))
            vec_push(known, *figure);
    vec_free(&said);
    vec_free(&flagged);
}

static void flag(vec_text *flagged, const struct figure *figure)
{
    size_t length = (size_t)(figure->end - figure->start);
    vec_each (each, flagged)
        if (strlen(*each) == length && !strncmp(*each, figure->start, length))
            return;
    vec_push(flagged, memory_text_part(figure->start, length));
}

void figures_check(struct inquiry *inquiry)
{
    vec_figures known = {0};
    vec_figures asked = {0};
    vec_figures said = {0};
    read_evidence(&known, inquiry->evidence);
    for (size_t i = 0; i < json_array_size(inquiry->earlier); i++)
        read_turn(&known, json_array_get(inquiry->earlier, i));
    /* The 12 of "step 12" may be repeated, but a question does not make a measurement true. */
    read_figures(&asked, inquiry->question);
    vec_each (figure, &asked)
        if (figure->kind == KIND_PLAIN)
            vec_push(&known, *figure);
    read_figures(&said, buffer_text(&inquiry->answer));
    vec_each (figure, &said)
        if (!is_known(figure, &known))
            flag(&inquiry->flagged, figure);
    vec_free(&known);
    vec_free(&asked);
    vec_free(&said);
}
