/* What the schema explorer says where an export is silent, and its example queries. */
#pragma once

#include "nsys/query.h"

/* Ours, for exports that do not describe themselves. NULL where there is none. */
const char *schema_table_description(const char *table);

struct known_column {
    const char *name;
    const char *description;
    const char *table; /* that it refers to, or NULL */
    const char *column;
};

const struct known_column *schema_known_column(const char *name);

/* Ends with a zeroed one. */
extern const struct schema_example schema_examples[];
