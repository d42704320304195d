/* An export that is open for queries, and not for loading. */
#pragma once

#include "convert.h"
#include "database.h"
#include "nsys/query.h"

struct export_file {
    struct database database;
    struct conversion conversion;
    vec_text views;           /* their names */
    const char *refused_view; /* the one that the last query needed; or NULL */
    int query_seconds;
    bool withholds_secrets;
};
