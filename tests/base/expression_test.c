#include "base/expression.h"

#include <math.h>
#include <string.h>

#include "support/test.h"

static bool look_up(void *context, const char *name, double *value)
{
    (void)context;
    *value = *name == 'n' ? 8 : 250;
    return !strcmp(name, "n") || !strcmp(name, "gpu__time_duration.sum");
}

static double value_of_expression(const char *text)
{
    struct error error;
    double value = 0;
    ck_assert_msg(expression_evaluate(text, look_up, NULL, &value, &error), "%s: %s", text,
                  error.message);
    return value;
}

TEST(expressions_follow_the_rules_of_arithmetic)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"1+2*3", 7},    {" ( 1 + 2 ) * 3 ", 9},
                 {"8-2-1", 5},    {"8/2/2", 2},
                 {"2^3^2", 512},  {"-2^2", -4},
                 {"2^-1", 0.5},   {"1e3/gpu__time_duration.sum", 4},
                 {"2*n^3", 1024}, {"max(log2(n), sqrt(4)) + min(abs(-1), 5)", 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ck_assert_double_eq_tol(value_of_expression(cases[i].text), cases[i].value, 1e-12);
    ck_assert(isnan(value_of_expression("1/0")));
    ck_assert(isnan(value_of_expression("sqrt(-1)")));
}

TEST(a_faulty_expression_is_refused)
{
    static const char *const faulty[] = {"", "1+", "(1", "1)", "1 2", "m", "max(1)", "sin(1)"};
    struct error error;
    double value = 0;
    char deep[10000] = {0};
    for (size_t i = 0; i < sizeof faulty / sizeof *faulty; i++)
        ck_assert_msg(!expression_evaluate(faulty[i], look_up, NULL, &value, &error), "%s",
                      faulty[i]);
    for (const char *c = "(-"; *c; c++) {
        memset(deep, *c, sizeof deep - 1);
        ck_assert(!expression_evaluate(deep, look_up, NULL, &value, &error));
        assert_contains(error.message, "100");
    }
}
