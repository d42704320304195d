/* An export that is open for queries, and not for loading. */
#pragma once

#include "convert.h"
#include "database.h"
#include "nsys/query.h"

struct export_file {
    struct database database;
    struct conversion conversion;
    int query_seconds;
    bool withholds_secrets;
};
