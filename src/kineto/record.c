#include "record.h"

#include "base/duration.h"

#define FIELD_KEY(name, key) key,
const char *const field_keys[FIELDS] = {EVENT_FIELDS(FIELD_KEY) ARGUMENT_FIELDS(FIELD_KEY)};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *after_digits(const char *text)
{
    while (is_digit(*text))
        text++;
    return text;
}

bool decimal_parse(const char *text, int shift, int64_t *value)
{
    enum { LARGEST_EXPONENT = 400 };
    const char *digits = text + (*text == '-');
    const char *point = after_digits(digits);
    const char *end = *point == '.' ? after_digits(point + 1) : point;
    char *rest = NULL;
    long exponent = *end == 'e' || *end == 'E' ? strtol(end + 1, &rest, 10) : 0;
    if (point == digits || (rest ? rest == end + 1 || *rest : *end))
        return false;
    int64_t whole = 0;
    const char *at = digits;
    long places = point - digits + shift + CLAMP(exponent, -LARGEST_EXPONENT, LARGEST_EXPONENT);
    for (long place = 0; place < places; place++) {
        at += at == point && at < end;
        if (whole > (INT64_MAX - 10) / 10)
            return false;
        whole = whole * 10 + (at < end ? *at++ - '0' : 0);
    }
    at += at == point && at < end;
    whole += places >= 0 && at < end && *at >= '5';
    *value = *text == '-' ? -whole : whole;
    return true;
}

int64_t record_integer(const struct record *record, enum field field, int64_t otherwise)
{
    int64_t value = 0;
    return record_has(record, field) && decimal_parse(record_text(record, field), 0, &value)
               ? value
               : otherwise;
}

uint32_t record_id(const struct record *record, enum field field)
{
    int64_t value = record_integer(record, field, NONE);
    return value >= 0 && value < NONE ? (uint32_t)value : NONE;
}

bool record_time(const struct record *record, enum field field, int64_t *ns)
{
    return decimal_parse(record_text(record, field), 3, ns) && llabs(*ns) <= TIME_LIMIT_NS;
}
