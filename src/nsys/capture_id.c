/*
 * Knows a capture again after it was exported anew, or after a tool added to its export. The id is
 * a hash of the capture's start and length, and of the number and some times of its events. It
 * costs about a hundred lookups.
 */
#include <inttypes.h>

#include "database.h"
#include "operations.h"

enum { SAMPLED_ROWS = 32 };

/* These lists are part of the id, so they do not follow the tables that the loader reads. */
static const char *const gpu_tables[] = {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY",
                                         "CUPTI_ACTIVITY_KIND_MEMSET",
                                         "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"};
static const char *const host_tables[] = {"NVTX_EVENTS", "CUPTI_ACTIVITY_KIND_RUNTIME", "OSRT_API"};

/* Adds the numbers of each row, after `prefix`. */
static void add_rows(struct buffer *facts, struct database *database, const char *prefix,
                     sqlite3_stmt *row)
{
    while (database_step(database, row)) {
        buffer_add(facts, prefix);
        for (int i = 0; i < sqlite3_column_count(row); i++)
            buffer_format(facts, "%" PRId64 ",", database_integer(row, i, 0));
    }
}

/* The last rowid stands for the number of rows, which would take a scan. */
static void add_table(struct buffer *facts, struct database *database, const char *table)
{
    if (!database_has_table(database, table))
        return;
    sqlite3_stmt *samples = database_query(
        database,
        "WITH RECURSIVE sample(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM sample WHERE i < %d)"
        " SELECT rowid, start, end FROM %s WHERE rowid IN"
        " (SELECT max(1, (SELECT max(rowid) FROM %s) * i / %d) FROM sample) ORDER BY rowid",
        SAMPLED_ROWS, table, table, SAMPLED_ROWS);
    add_rows(facts, database, table, samples);
}

static void add_capture(struct buffer *facts, struct database *database)
{
    add_rows(facts, database, "",
             database_select(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs"));
    bool is_dated = facts->count > 0;
    add_rows(facts, database, "", database_select(database, "ANALYSIS_DETAILS", "duration"));
    size_t before_work = facts->count;
    for (size_t i = 0; i < LENGTH(gpu_tables); i++)
        add_table(facts, database, gpu_tables[i]);
    /* Exporters differ in the rows that they write for the host, so those are the last resort. */
    if (is_dated && facts->count > before_work)
        return;
    for (size_t i = 0; i < LENGTH(host_tables); i++)
        add_table(facts, database, host_tables[i]);
}

bool nsys_identify_capture(const char *path, char id[ID_TEXT_SIZE])
{
    struct database database;
    struct buffer facts = {0};
    if (database_open(&database, path, path, ERROR_IGNORED))
        add_capture(&facts, &database);
    bool is_known = database.outcome == SQLITE_OK && facts.count;
    if (is_known)
        identity_of_bytes(id, facts.at, facts.count);
    database_close(&database);
    buffer_free(&facts);
    return is_known;
}
