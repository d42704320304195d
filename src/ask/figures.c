/*
 * Finds the figures of an answer that its evidence does not have. A figure is there if a value of
 * the same type rounds to it. That does not show that it is said of the right thing.
 */
#include "base/text.h"
#include "inquiry.h"

struct figure {
    enum value_type type;
    double value; /* in nanoseconds, bytes or parts of one */
    double slack; /* half of its last digit */
    const char *start;
    const char *end;
};

typedef VEC(struct figure) vec_figures;

static const struct unit {
    const char *name; /* it may take an s */
    enum value_type type;
    double size;
} units[] = {
    {"ns", VALUE_DURATION, 1},        {"nanosecond", VALUE_DURATION, 1},
    {"us", VALUE_DURATION, 1e3},      {"\u00b5s", VALUE_DURATION, 1e3},
    {"\u03bcs", VALUE_DURATION, 1e3}, {"microsecond", VALUE_DURATION, 1e3},
    {"ms", VALUE_DURATION, 1e6},      {"millisecond", VALUE_DURATION, 1e6},
    {"s", VALUE_DURATION, 1e9},       {"sec", VALUE_DURATION, 1e9},
    {"second", VALUE_DURATION, 1e9},  {"min", VALUE_DURATION, 6e10},
    {"minute", VALUE_DURATION, 6e10}, {"B", VALUE_BYTES, 1},
    {"byte", VALUE_BYTES, 1},         {"kB", VALUE_BYTES, 1e3},
    {"KB", VALUE_BYTES, 1e3},         {"MB", VALUE_BYTES, 1e6},
    {"GB", VALUE_BYTES, 1e9},         {"TB", VALUE_BYTES, 1e12},
    {"KiB", VALUE_BYTES, 0x1p10},     {"MiB", VALUE_BYTES, 0x1p20},
    {"GiB", VALUE_BYTES, 0x1p30},     {"%", VALUE_SHARE, 0.01},
    {"percent", VALUE_SHARE, 0.01},   {"x", VALUE_REAL, 1},
    {"\u00d7", VALUE_REAL, 1},        {"k", VALUE_COUNT, 1e3},
    {"million", VALUE_COUNT, 1e6},
};

static const char *read_number(const char *at, struct figure *figure)
{
    double place = 1;
    for (; isdigit((unsigned char)*at) || (*at == ',' && strspn(at + 1, "0123456789") == 3); at++)
        if (*at != ',')
            figure->value = figure->value * 10 + (*at - '0');
    if (*at == '.' && isdigit((unsigned char)at[1])) {
        for (at++; isdigit((unsigned char)*at); at++) {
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
        if (text_starts_with(at, joints[i]) && isdigit((unsigned char)at[strlen(joints[i])])) {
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
        if (!isdigit((unsigned char)*at)) {
            bool is_word = is_in_word(*at);
            for (at++; is_word && is_in_word(*at);)
                at++;
            continue;
        }
        struct figure figure = {.type = VALUE_COUNT, .start = at};
        at = read_number(at, &figure);
        bool is_item = (figure.start == text || figure.start[-1] == '\n') &&
                       (text_starts_with(at, ". ") || text_starts_with(at, ") "));
        const struct unit *unit = read_unit(&at);
        unit = unit ? unit : unit_of_range(at);
        if (unit)
            figure = (struct figure){unit->type, figure.value * unit->size,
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
    enum value_type type = value_type_of_key(key);
    /* In "3 GB/s" the unit that is read is GB. */
    vec_push(known, (struct figure){.type = type == VALUE_RATE ? VALUE_BYTES : type,
                                    .value = fabs(json_number_value(value))});
}

static void read_evidence(vec_figures *known, json_t *evidence)
{
    json_t *pending = json_pack("[O]", evidence);
    for (size_t next = 0; next < json_array_size(pending); next++) {
        json_t *holder = json_array_get(pending, next);
        read_value(known, "", json_is_string(holder) ? holder : NULL);
        json_array_extend(pending, holder);
        document_each_member (key, value, holder) {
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
        bool is_alike =
            each->type == figure->type || (figure->type == VALUE_COUNT && each->value >= 1000);
        if (is_alike && fabs(each->value - figure->value) <= figure->slack * (1 + 1e-9))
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

void figures_check(struct inquiry *inquiry)
{
    vec_figures known = {0};
    vec_figures asked = {0};
    vec_figures said = {0};
    read_evidence(&known, inquiry->evidence);
    document_each (turn, inquiry->earlier)
        read_turn(&known, turn);
    /* The 12 of "step 12" may be repeated, but a question does not make a measurement true. */
    read_figures(&asked, inquiry->question);
    vec_each (figure, &asked)
        if (figure->type == VALUE_COUNT)
            vec_push(&known, *figure);
    read_figures(&said, buffer_text(&inquiry->answer));
    vec_each (figure, &said)
        if (!is_known(figure, &known))
            vec_text_add_once(&inquiry->flagged, figure->start,
                              (size_t)(figure->end - figure->start));
    vec_free(&known);
    vec_free(&asked);
    vec_free(&said);
}
