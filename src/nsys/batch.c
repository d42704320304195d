/*
 * Reads one batch's rows. A row is handed over as the arguments of a function in the WHERE clause,
 * which costs half of stepping through a SELECT. The function's result is NULL, so the query itself
 * has no rows.
 */
#include "batch.h"

enum { ROWS_PER_REPORT = 8192 };

static void take_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    struct batch *batch = sqlite3_user_data(call);
    batch->table->take(batch, values);
    if (batch->pending.wants_more)
        sqlite3_result_int(call, 1);
    if (++batch->unreported < ROWS_PER_REPORT)
        return;
    struct reading *reading = batch->reading;
    progress_advance(reading->progress, batch->unreported);
    reading->kept_rows += batch->kept;
    batch->kept = batch->unreported = 0;
    if (progress_cancelled(reading->progress) || reading->kept_rows > reading->most_rows)
        sqlite3_result_error_code(call, SQLITE_INTERRUPT);
}

static void take_more(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    struct batch *batch = sqlite3_user_data(call);
    batch->pending.wants_more = false;
    batch->table->take_more(batch, values);
}

static sqlite3_stmt *prepare(struct batch *batch)
{
    enum { FLAGS = SQLITE_UTF8 | SQLITE_DIRECTONLY };
    struct database *database = &batch->database;
    const struct event_table *table = batch->table;
    struct buffer call = buffer_of(table->more_columns ? "CASE WHEN take(" : "take(");
    database_add_columns(database, &call, table->name, table->columns);
    if (batch_reads_nodes(batch)) {
        buffer_add(&call, ", ");
        database_add_columns(database, &call, table->name, "graphNodeId");
    }
    if (table->more_columns) {
        buffer_add(&call, ") THEN take_more(");
        database_add_columns(database, &call, table->name, table->more_columns);
    }
    buffer_add(&call, table->more_columns ? ") END" : ")");
    sqlite3 *connection = database->connection;
    sqlite3_create_function(connection, "take", -1, FLAGS, batch, take_row, NULL, NULL);
    sqlite3_create_function(connection, "take_more", -1, FLAGS, batch, take_more, NULL, NULL);
    sqlite3_stmt *query =
        database_query(database, "SELECT 1 FROM \"%s\" NOT INDEXED WHERE %s%s", table->name,
                       batch->stride ? "_rowid_ BETWEEN ?1 AND ?2 AND " : "", call.at);
    buffer_free(&call);
    return query;
}

/* Binds the next few rowids. False at the batch's end, which another thread may bring forward. */
static bool bind_rowids(struct batch *batch, sqlite3_stmt *query)
{
    pthread_mutex_lock(&batch->reading->lock);
    int64_t first = batch->next_rowid;
    int64_t last = MIN(first + MAX(batch->stride - 1, 0), batch->last_rowid);
    batch->next_rowid = last + 1;
    pthread_mutex_unlock(&batch->reading->lock);
    if (batch->stride) {
        sqlite3_bind_int64(query, 1, first);
        sqlite3_bind_int64(query, 2, last);
    }
    return first <= last;
}

void batch_read(struct batch *batch)
{
    struct database *database = &batch->database;
    sqlite3_stmt *query = NULL;
    if (database_open(database, batch->reading->path, batch->reading->name, ERROR_IGNORED))
        query = prepare(batch);
    while (database->outcome == SQLITE_OK && bind_rowids(batch, query)) {
        database_note(database, sqlite3_step(query));
        sqlite3_reset(query);
    }
    sqlite3_finalize(query);
    database_close(database);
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
