/* Arithmetic on named numbers: + - * / ^, brackets, and abs, sqrt, log2, min and max. */
#pragma once

#include "base/error.h"

enum { DEEPEST_EXPRESSION = 100 };

/* `look_up` fails for a name that it does not know. A result that is not defined is NAN. */
bool expression_evaluate(const char *text,
                         bool (*look_up)(void *context, const char *name, double *value),
                         void *context, double *value, struct error *error);
