/* Which extras an export has, by a look at the first row of a table for each. */
#include "loader.h"

/* The tables are not otherwise read on an open, so damage to one must not fail the load. */
static bool has_rows(struct database *database, const char *table)
{
    if (!database_has_table(database, table))
        return false;
    sqlite3_stmt *row = NULL;
    char *query = memory_format("SELECT 1 FROM %s LIMIT 1", table);
    bool has = sqlite3_prepare_v2(database->connection, query, -1, &row, NULL) == SQLITE_OK &&
               sqlite3_step(row) == SQLITE_ROW;
    sqlite3_finalize(row);
    free(query);
    return has;
}

void read_extras(struct loader *loader)
{
    static const char *const tables[EXTRAS] = {[EXTRA_SAMPLES] = "COMPOSITE_EVENTS",
                                               [EXTRA_BACKTRACES] = "CUDA_CALLCHAINS",
                                               [EXTRA_MEMORY] = "CUDA_GPU_MEMORY_USAGE_EVENTS",
                                               [EXTRA_METRICS] = "GPU_METRICS"};
    for (enum extra extra = 0; extra < EXTRAS; extra++)
        if (tables[extra] && has_rows(&loader->database, tables[extra]))
            loader->profile->facts.extras |= EXTRA(extra);
}
