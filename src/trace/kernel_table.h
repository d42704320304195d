/*
 * The table of kernel families. Names are matched in lower case, as "::scope::^function$", with
 * the template arguments after that where they are the function. A "~" at either end of a word
 * means that no letter may stand there.
 */
#pragma once

#include "trace/kernel_class.h"

struct kernel_row {
    int value; /* an enum kernel_family, or an enum arithmetic */
    enum trait trait;
    const char *any;  /* words, of which one must occur */
    const char *also; /* the same, in the name with all its template arguments; or NULL */
};

/* In each, the first row that matches holds. The last row has no words. */
extern const struct kernel_row family_rows[];
extern const struct kernel_row arithmetic_rows[];

/* Words for the launchers whose template arguments are the function. */
extern const char wrapper_words[];
