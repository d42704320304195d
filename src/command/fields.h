/* Figures about a whole result. */
#pragma once

#include "result/result.h"

/* At the top level. One without a key is only for people, and one without a title for programs. */
static inline void field_add(struct result *result, const char *key, const char *title,
                             enum value_type type, struct value value)
{
    result_add_field(result, NULL, (struct column){key, title, type, false}, value);
}
