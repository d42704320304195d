#include "base/duration.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

static const struct {
    const char *name;
    int64_t ns;
} units[] = {
    {"ns", 1},
    {"µs", MICROSECOND_NS},
    {"ms", MILLISECOND_NS},
    {"s", SECOND_NS},
    {"us", MICROSECOND_NS},
    {"μs", MICROSECOND_NS}, /* the Greek letter, where the first is the micro sign */
    {"nsec", 1},
    {"usec", MICROSECOND_NS},
    {"msec", MILLISECOND_NS},
    {"sec", SECOND_NS},
    {"second", SECOND_NS},
    {"seconds", SECOND_NS},
    {"min", 60 * SECOND_NS},
};

static const char *unit_name(int64_t unit_ns)
{
    size_t i = 0;
    while (i < 3 && units[i].ns != unit_ns)
        i++;
    return units[i].name;
}

int64_t duration_unit(int64_t ns)
{
    int64_t unit_ns = 1;
    while (unit_ns < SECOND_NS && (ns / 1000 >= unit_ns || ns / 1000 <= -unit_ns))
        unit_ns *= 1000;
    return unit_ns;
}

struct short_text duration_text(int64_t ns)
{
    if (ns == 0)
        return (struct short_text){"0"};
    int64_t unit_ns = duration_unit(ns);
    if (unit_ns < SECOND_NS && fabs((double)ns / (double)unit_ns) >= 999.5)
        unit_ns *= 1000;
    double value = (double)ns / (double)unit_ns;
    int decimals = unit_ns == 1 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return short_text_of("%.*f %s", decimals, value, unit_name(unit_ns));
}

/* Integer arithmetic, since a double cannot hold the nanoseconds of a wall-clock time. */
static struct short_text decimal(int64_t ns, int64_t unit_ns, int64_t step_ns)
{
    uint64_t size = ns < 0 ? 0 - (uint64_t)ns : (uint64_t)ns;
    uint64_t digit = (uint64_t)unit_ns;
    int decimals = 0;
    for (; digit > 1 && digit > (uint64_t)step_ns; digit /= 10)
        decimals++;
    size += digit / 2;
    const char *sign = ns < 0 && size >= digit ? "-" : "";
    if (!decimals)
        return short_text_of("%s%" PRIu64, sign, size / (uint64_t)unit_ns);
    return short_text_of("%s%" PRIu64 ".%0*" PRIu64, sign, size / (uint64_t)unit_ns, decimals,
                         size % (uint64_t)unit_ns / digit);
}

struct short_text duration_text_in(int64_t ns, int64_t unit_ns, int64_t step_ns)
{
    return short_text_of("%s %s", decimal(ns, unit_ns, step_ns).text, unit_name(unit_ns));
}

int64_t duration_resolution(int64_t ns)
{
    int64_t step_ns = SECOND_NS;
    while (ns % step_ns)
        step_ns /= 10;
    return step_ns;
}

struct short_text duration_text_exact(int64_t ns)
{
    return short_text_of("%ss", decimal(ns, SECOND_NS, duration_resolution(ns)).text);
}

static bool parse_trimmed(const char *text, int64_t bare_unit_ns, int64_t *ns, struct error *error)
{
    char *end = NULL;
    long double value = strtold(text, &end);
    if (end == text || strspn(text, "+-.0123456789eE") < (size_t)(end - text))
        return error_usage(error, "'%s' is not a time; write one like 50us, 1.5ms or 2s", text);
    if (*end == ',')
        return error_usage(error,
                           "the comma in '%s' could be a decimal point or group thousands; "
                           "write 1.5ms or 1500us",
                           text);

    const char *unit = text_skip_spaces(end);
    int64_t unit_ns = *unit ? 0 : value == 0 ? 1 : bare_unit_ns;
    for (size_t i = 0; i < LENGTH(units); i++)
        if (!strcasecmp(unit, units[i].name))
            unit_ns = units[i].ns;
    if (!unit_ns && !*unit)
        return error_usage(error, "'%s' needs a unit: %sus, %sms or %ss?", text, text, text, text);
    if (!unit_ns)
        return error_usage(error, "'%s' has an unknown unit; use ns, us, ms or s", text);

    value *= (long double)unit_ns;
    if (!(fabsl(value) <= (long double)(int64_t)TIME_LIMIT_NS)) {
        error_set(error, ERROR_USAGE, "'%s' is longer than any profile", text);
        error->cause = CAUSE_BARE_NUMBER;
        return false;
    }
    *ns = llroundl(value);
    return true;
}

bool duration_parse(const char *text, int64_t bare_unit_ns, int64_t *ns, struct error *error)
{
    char *trimmed = text_trimmed(text);
    bool parsed = parse_trimmed(trimmed, bare_unit_ns, ns, error);
    free(trimmed);
    return parsed;
}
