#include "base/expression.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "base/text.h"

struct parser {
    const char *at;
    bool (*look_up)(void *context, const char *name, double *value);
    void *context;
    struct error *error;
    bool failed;
    int depth;
};

static double fail(struct parser *parser, const char *what)
{
    if (!parser->failed)
        error_set(parser->error, ERROR_USAGE, *parser->at ? "%s at '%.20s'" : "%s at its end%s",
                  what, parser->at);
    parser->failed = true;
    return NAN;
}

static bool takes(struct parser *parser, const char *sign)
{
    parser->at = text_skip_spaces(parser->at);
    bool is_there = !parser->failed && text_starts_with(parser->at, sign);
    parser->at += is_there ? strlen(sign) : 0;
    return is_there;
}

static double read_sum(struct parser *parser);

/* NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST_EXPRESSION */
static double read_call(struct parser *parser, const char *name)
{
    bool is_pair = !strcasecmp(name, "min") || !strcasecmp(name, "max");
    double first = read_sum(parser);
    double second = !is_pair             ? 0
                    : takes(parser, ",") ? read_sum(parser)
                                         : fail(parser, "a comma is missing");
    if (!takes(parser, ")"))
        return fail(parser, "a ) is missing");
    if (is_pair)
        return isnan(first + second)      ? NAN
               : !strcasecmp(name, "min") ? fmin(first, second)
                                          : fmax(first, second);
    return !*name                      ? first
           : !strcasecmp(name, "abs")  ? fabs(first)
           : !strcasecmp(name, "sqrt") ? sqrt(first)
           : !strcasecmp(name, "log2")
               ? log2(first)
               : fail(parser, "the functions are abs, sqrt, log2, min and max; another ends");
}

static double read_name(struct parser *parser)
{
    size_t length = 0;
    while (isalnum((unsigned char)parser->at[length]) ||
           (parser->at[length] && strchr("_.:", parser->at[length])))
        length++;
    char *name = memory_text_part(parser->at, length);
    double value = NAN;
    parser->at += length;
    if (takes(parser, "(")) {
        value = read_call(parser, name);
    } else if (!parser->failed && !parser->look_up(parser->context, name, &value)) {
        error_set(parser->error, ERROR_USAGE,
                  "'%s' is no metric, and no parameter that is a number", name);
        parser->failed = true;
    }
    free(name);
    return value;
}

static double read_atom(struct parser *parser)
{
    if (takes(parser, "("))
        return read_call(parser, "");
    if (isalpha((unsigned char)*parser->at) || *parser->at == '_')
        return read_name(parser);
    char *end = NULL;
    double value =
        isdigit((unsigned char)*parser->at) || *parser->at == '.' ? strtod(parser->at, &end) : 0;
    if (!end || end == parser->at)
        return fail(parser, "a number or a name is missing");
    parser->at = end;
    return value;
}

/* A power binds to the right, and more tightly than a sign. */
static double read_power(struct parser *parser)
{
    if (++parser->depth > DEEPEST_EXPRESSION)
        return fail(parser, "it nests deeper than the limit of 100");
    double value = NAN;
    if (takes(parser, "-")) {
        value = -read_power(parser);
    } else if (!parser->failed) {
        value = read_atom(parser);
        double power = takes(parser, "^") || takes(parser, "**") ? read_power(parser) : 1;
        value = isnan(value + power) ? NAN : pow(value, power);
    }
    parser->depth--;
    return value;
}

static double read_product(struct parser *parser)
{
    double value = read_power(parser);
    for (bool times = false; (times = takes(parser, "*")) || takes(parser, "/");) {
        double other = read_power(parser);
        value = times ? value * other : other == 0 ? NAN : value / other;
    }
    return value;
}

static double read_sum(struct parser *parser)
{
    double value = read_product(parser);
    for (bool plus = false; (plus = takes(parser, "+")) || takes(parser, "-");)
        value += plus ? read_product(parser) : -read_product(parser);
    return value;
}
/* NOLINTEND(misc-no-recursion) */

bool expression_evaluate(const char *text,
                         bool (*look_up)(void *context, const char *name, double *value),
                         void *context, double *value, struct error *error)
{
    struct parser parser = {text, look_up, context, error, false, 0};
    *value = read_sum(&parser);
    if (*text_skip_spaces(parser.at))
        fail(&parser, "an operator is missing");
    *value = isfinite(*value) ? *value : NAN;
    return !parser.failed;
}
