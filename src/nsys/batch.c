/*
 * Reads one batch's rows. A row is handed over as the arguments of a function in the WHERE clause,
 * which costs half of stepping through a SELECT. The function's result is NULL, so the query itself
 * has no rows.
 */
#include "reading.h"

enum { ROWS_PER_REPORT = 8192 };

struct feed {
    struct batch *batch;
    struct reading *reading;
    int unreported;
};

static void take_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    struct feed *feed = sqlite3_user_data(call);
    struct batch *batch = feed->batch;
    batch->table->take(batch, values);
    if (batch->pending.wants_more)
        sqlite3_result_int(call, 1);
    if (++feed->unreported < ROWS_PER_REPORT)
        return;
    struct reading *reading = feed->reading;
    progress_advance(reading->progress, feed->unreported);
    reading->kept_rows += batch->kept;
    batch->kept = feed->unreported = 0;
    if (progress_cancelled(reading->progress) || reading->kept_rows > reading->most_rows)
        sqlite3_result_error_code(call, SQLITE_INTERRUPT);
}

static void take_more(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    struct batch *batch = ((struct feed *)sqlite3_user_data(call))->batch;
    batch->pending.wants_more = false;
    batch->table->take_more(batch, values);
}

static bool prepare(const struct database *database, struct feed *feed, sqlite3_stmt **query,
                    struct error *error)
{
    const struct event_table *table = feed->batch->table;
    struct buffer sql = {0};
    buffer_format(&sql, "SELECT 1 FROM \"%s\" NOT INDEXED WHERE %s%s", table->name,
                  feed->batch->stride ? "_rowid_ BETWEEN ?1 AND ?2 AND " : "",
                  table->more_columns ? "CASE WHEN take(" : "take(");
    bool prepared = database_add_columns(database, &sql, table->name, table->columns, error);
    if (batch_reads_nodes(feed->batch)) {
        buffer_add(&sql, ", ");
        prepared =
            prepared && database_add_columns(database, &sql, table->name, "graphNodeId", error);
    }
    if (table->more_columns) {
        buffer_add(&sql, ") THEN take_more(");
        prepared = prepared &&
                   database_add_columns(database, &sql, table->name, table->more_columns, error);
    }
    buffer_add(&sql, table->more_columns ? ") END" : ")");
    sqlite3_create_function(database->connection, "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, feed,
                            take_row, NULL, NULL);
    sqlite3_create_function(database->connection, "take_more", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                            feed, take_more, NULL, NULL);
    prepared = prepared &&
               (sqlite3_prepare_v2(database->connection, sql.at, -1, query, NULL) == SQLITE_OK ||
                database_failed(database, error));
    buffer_free(&sql);
    return prepared;
}

void batch_read(struct batch *batch, struct reading *reading)
{
    struct feed feed = {.batch = batch, .reading = reading};
    struct database database;
    sqlite3_stmt *query = NULL;
    bool read = database_open(&database, reading->path, reading->name, &batch->error) &&
                prepare(&database, &feed, &query, &batch->error);
    for (int64_t first = 0, last = 0; read && reading_take_rowids(reading, batch, &first, &last);) {
        if (batch->stride) {
            sqlite3_bind_int64(query, 1, first);
            sqlite3_bind_int64(query, 2, last);
        }
        read = sqlite3_step(query) == SQLITE_DONE || database_failed(&database, &batch->error);
        sqlite3_reset(query);
    }
    batch->failed = !read;
    sqlite3_finalize(query);
    database_close(&database);
}

void batches_free(vec_batches *batches)
{
    vec_each (batch, batches) {
        vec_each (rows, &batch->rows)
            vec_free(rows);
        vec_each (naming, &batch->namings)
            free(naming->text);
        intern_free(&batch->class_keys);
        intern_free(&batch->source_keys);
        vec_free(&batch->rows);
        vec_free(&batch->long_ns);
        vec_free(&batch->namings);
        buffer_free(&batch->key);
    }
    vec_free(batches);
}
