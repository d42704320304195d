#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct short_text short_text_of(const char *format, ...)
{
    struct short_text word;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word.text, sizeof word.text, format, arguments);
    va_end(arguments);
    return word;
}

struct short_text number_count(int64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    struct short_text word = {0};
    char *out = word.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return word;
}

struct short_text number_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < LENGTH(units); unit++)
        value /= 1000;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return short_text_of("%.*f %s", decimals, value, units[unit]);
}

struct short_text number_percent(double share)
{
    if (share > 0 && share <= 0.005)
        return (struct short_text){"<1%"};
    if (share >= 0.995 && share < 1)
        return (struct short_text){">99%"};
    return short_text_of("%.0f%%", 100 * share);
}

struct short_text number_of(int64_t count, const char *noun)
{
    int length = (int)strlen(noun);
    const char *ending = "";
    if (count != 1) {
        bool ends_in_y = length > 0 && noun[length - 1] == 'y';
        ending = ends_in_y ? "ies" : length > 1 && !strcmp(noun + length - 2, "ch") ? "es" : "s";
        length -= ends_in_y;
    }
    return short_text_of("%.26s %.*s%s", number_count(count).text, MIN(length, 17), noun, ending);
}

bool number_parse_bytes(const char *text, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text)
        return false;
    end += strspn(end, " ");
    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    bool is_binary = prefix && toupper((unsigned char)end[1]) == 'I';
    for (const char *each = prefixes; prefix && each <= prefix; each++)
        value *= is_binary ? 1024 : 1000;
    end += (prefix != NULL) + is_binary;
    end += toupper((unsigned char)*end) == 'B';
    bool valid = !end[strspn(end, " \t\r\n")] && value >= 0 && value < 1e18;
    *bytes = valid ? (int64_t)value : 0;
    return valid;
}

bool number_parse(const char *text, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !errno && !end[strspn(end, " \t\n\v\f\r")];
}

bool number_parse_real(const char *text, double *value)
{
    static const struct {
        const char *unit;
        double factor;
    } units[] = {{"", 1},    {"k", 1e3},  {"M", 1e6},  {"G", 1e9},
                 {"B", 1e9}, {"T", 1e12}, {"P", 1e15}, {"E", 1e18}};
    const char *start = text_skip_spaces(text);
    char *end = NULL;
    double number = strtod(start, &end);
    char *unit = text_trimmed(end);
    bool valid = false;
    for (size_t i = 0; !valid && end > start && i < LENGTH(units); i++) {
        *value = number * units[i].factor;
        valid = text_same(unit, units[i].unit) && isfinite(*value) && !strpbrk(start, "xX");
    }
    free(unit);
    return valid;
}

struct short_text number_change(double share)
{
    double percent = CLAMP(100 * share, -1e18, 1e18);
    int decimals = fabs(percent) < 0.095 ? 2 : fabs(percent) < 99.95;
    return fabs(percent) >= 0.005 ? short_text_of("%+.*f%%", decimals, percent)
                                  : (struct short_text){"0%"};
}
