#pragma once

#include "convert.h"
#include "database.h"
#include "nsys/query.h"

struct export_file {
    struct database database;
    struct conversion conversion;
    struct progress *progress;
    int query_seconds;
    int64_t deadline_ms;
};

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
