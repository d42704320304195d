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

static void add_row(void *facts, sqlite3_stmt *row)
{
    for (int i = 0; i < sqlite3_column_count(row); i++)
        buffer_format(facts, "%" PRId64 ",", database_integer(row, i, 0));
}

/* The last rowid stands for the number of rows, which would take a scan. */
static bool add_table(struct buffer *facts, const struct database *database, const char *table,
                      struct error *error)
{
    if (!database_has_table(database, table))
        return true;
    char *sql = memory_format(
        "WITH RECURSIVE sample(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM sample WHERE i < %d)"
        " SELECT rowid, start, end FROM %s WHERE rowid IN"
        " (SELECT max(1, (SELECT max(rowid) FROM %s) * i / %d) FROM sample) ORDER BY rowid",
        SAMPLED_ROWS, table, table, SAMPLED_ROWS);
    sqlite3_stmt *query = NULL;
    int outcome = sqlite3_prepare_v2(database->connection, sql, -1, &query, NULL);
    while (query && (outcome = sqlite3_step(query)) == SQLITE_ROW) {
        buffer_add(facts, table);
        add_row(facts, query);
    }
    sqlite3_finalize(query);
    free(sql);
    return outcome == SQLITE_DONE || database_failed(database, error);
}

static bool add_capture(struct buffer *facts, const struct database *database, struct error *error)
{
    bool is_read = database_each_row(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs",
                                     add_row, facts, error);
    bool is_dated = facts->count > 0;
    is_read = is_read &&
              database_each_row(database, "ANALYSIS_DETAILS", "duration", add_row, facts, error);
    size_t before_work = facts->count;
    for (size_t i = 0; is_read && i < LENGTH(gpu_tables); i++)
        is_read = add_table(facts, database, gpu_tables[i], error);
    /* Exporters differ in the rows that they write for the host, so those are the last resort. */
    if (is_dated && facts->count > before_work)
        return is_read;
    for (size_t i = 0; is_read && i < LENGTH(host_tables); i++)
        is_read = add_table(facts, database, host_tables[i], error);
    return is_read;
}

bool nsys_identify_capture(const char *path, char id[ID_TEXT_SIZE])
{
    struct error ignored;
    struct database database;
    struct buffer facts = {0};
    bool is_known = database_open(&database, path, path, &ignored) &&
                    add_capture(&facts, &database, &ignored) && facts.count;
    if (is_known)
        identity_of_bytes(id, facts.at, facts.count);
    database_close(&database);
    buffer_free(&facts);
    return is_known;
}
