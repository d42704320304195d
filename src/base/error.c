#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    error->cause = CAUSE_NONE;
    error->hint[0] = '\0';
}

void error_set_hint(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
}

void error_set_context(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *context = memory_vformat(format, arguments);
    va_end(arguments);
    char *message = memory_format("%s: %s", context, error->message);
    snprintf(error->message, sizeof error->message, "%s", message);
    free(message);
    free(context);
}
