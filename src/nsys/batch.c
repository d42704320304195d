/*
 * Reads the event tables on several connections at once, each over a range of rowids. A row is
 * handed over as the arguments of a function in the WHERE clause, which costs half of stepping
 * through a SELECT. The function's result is NULL, so the query has no rows.
 */
#include "batch.h"

#include <inttypes.h>

#include "base/machine.h"
#include "base/parallel.h"
#include "part.h"

enum { SMALLEST_BATCH = 20000, LARGE_TABLE = 500000, ROWS_PER_REPORT = 8192 };

/* The peak while a profile is indexed; tests/bench measures it. */
enum { BYTES_PER_EVENT = 48 };

struct reading {
    vec_batches *batches;
    const char *path;
    const char *name;
    struct progress *progress;
    enum role role; /* of the tables whose turn it is, or ROLES for all */
    int64_t most_rows;
    atomic_int_fast64_t kept_rows;
};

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

static bool read_rows(const struct database *database, struct feed *feed, struct error *error)
{
    const struct batch *batch = feed->batch;
    const struct event_table *table = batch->table;
    struct buffer sql = {0};
    buffer_format(&sql, "SELECT 1 FROM \"%s\" NOT INDEXED WHERE ", table->name);
    if (!batch->whole)
        buffer_format(&sql, "_rowid_ BETWEEN %" PRId64 " AND %" PRId64 " AND ", batch->first_rowid,
                      batch->last_rowid);
    buffer_add(&sql, table->more_columns ? "CASE WHEN take(" : "take(");
    bool read = database_add_columns(database, &sql, table->name, table->columns, error);
    if (table->more_columns) {
        buffer_add(&sql, ") THEN take_more(");
        read =
            read && database_add_columns(database, &sql, table->name, table->more_columns, error);
    }
    buffer_add(&sql, table->more_columns ? ") END" : ")");
    sqlite3_create_function(database->connection, "take", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, feed,
                            take_row, NULL, NULL);
    sqlite3_create_function(database->connection, "take_more", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                            feed, take_more, NULL, NULL);
    read = read && (sqlite3_exec(database->connection, sql.at, NULL, NULL, NULL) == SQLITE_OK ||
                    database_failed(database, error));
    buffer_free(&sql);
    return read;
}

static enum role role_of(const struct batch *batch)
{
    enum event_kind kind = batch->table->kind;
    return kind_is_gpu_work(kind) ? ROLE_WORK : kind == EVENT_CALL ? ROLE_CALLS : ROLE_RANGES;
}

static void read_batch(void *context, size_t index)
{
    struct reading *reading = context;
    struct batch *batch = &reading->batches->at[index];
    struct feed feed = {.batch = batch, .reading = reading};
    struct database database;
    if (progress_cancelled(reading->progress) ||
        (reading->role != ROLES && reading->role != role_of(batch)))
        return;
    batch->failed = !database_open(&database, reading->path, reading->name, &batch->error) ||
                    !read_rows(&database, &feed, &batch->error);
    database_close(&database);
}

/* Returns the table's likely number of rows. */
static int64_t split_table(vec_batches *batches, const struct database *database,
                           const struct event_table *table, int threads)
{
    char *sql =
        memory_format("SELECT (SELECT min(_rowid_) FROM \"%s\"), (SELECT max(_rowid_) FROM \"%s\")",
                      table->name, table->name);
    sqlite3_stmt *bounds = NULL;
    sqlite3_prepare_v2(database->connection, sql, -1, &bounds, NULL);
    bool known = sqlite3_step(bounds) == SQLITE_ROW;
    bool empty = known && sqlite3_column_type(bounds, 0) == SQLITE_NULL;
    int64_t first = known ? sqlite3_column_int64(bounds, 0) : 0;
    int64_t last = known ? sqlite3_column_int64(bounds, 1) : 0;
    sqlite3_finalize(bounds);
    free(sql);
    if (empty)
        return 0;

    bool splits = known && first >= 0 && last >= first && last < TIME_LIMIT_NS;
    int64_t rows = splits ? last - first + 1 : 0;
    int64_t parts = CLAMP(rows / SMALLEST_BATCH, 1, threads);
    for (int64_t part = 0; part < parts; part++)
        vec_push(batches,
                 (struct batch){
                     .table = table,
                     .whole = parts == 1,
                     .is_large = rows >= LARGE_TABLE,
                     .first_rowid = first + rows / parts * part,
                     .last_rowid = part + 1 < parts ? first + rows / parts * (part + 1) - 1 : last,
                     .earliest_ns = INT64_MAX,
                     .latest_ns = INT64_MIN,
                 });
    return rows;
}

/* An upper bound from the rowids is free. Only where that is too much are the rows counted. */
static bool check_memory(const struct database *database, int64_t rows, int64_t most_rows,
                         struct error *error)
{
    if (rows <= most_rows)
        return true;
    rows = 0;
    for (size_t i = 0; i < EVENT_TABLES; i++)
        rows += database_count_rows(database, event_tables[i].name);
    if (rows <= most_rows)
        return true;
    error_set(error, ERROR_FAILED,
              "%s has %s events, which need an estimated %s of memory, and %s is available",
              database->name, number_count(rows).text, number_bytes(rows * BYTES_PER_EVENT).text,
              number_bytes(most_rows * BYTES_PER_EVENT).text);
    return error_hint(error, "load a part of it: --partial with --trim START END, or with --gpu N");
}

static void read_in_turn(struct reading *reading, struct part *part, int threads)
{
    static const enum role turns[] = {ROLE_WORK, ROLE_CALLS, ROLE_RANGES};
    for (size_t i = 0; i < LENGTH(turns); i++) {
        reading->role = turns[i];
        parallel_for(threads, reading->batches->count, read_batch, reading);
        vec_each (batch, reading->batches)
            if (role_of(batch) == turns[i])
                part_learn(part, batch);
    }
}

bool batches_read(vec_batches *batches, const struct database *database, const char *path,
                  struct part *part, const struct load_options *options, struct error *error)
{
    struct reading reading = {
        .batches = batches,
        .path = path,
        .name = database->name,
        .progress = options->progress,
        .role = ROLES,
        .most_rows =
            (options->memory_bytes ? options->memory_bytes : machine_memory()) / BYTES_PER_EVENT,
    };
    int64_t rows = 0;
    for (size_t i = 0; i < EVENT_TABLES; i++)
        if (database_has_table(database, event_tables[i].name))
            rows = number_add(rows,
                              split_table(batches, database, &event_tables[i], options->threads));
    if (!part && !check_memory(database, rows, reading.most_rows, error))
        return false;
    vec_each (batch, batches)
        batch->part = part;
    progress_begin(options->progress, "reading events", rows);
    if (part)
        read_in_turn(&reading, part, options->threads);
    else
        parallel_for(options->threads, batches->count, read_batch, &reading);

    if (progress_cancelled(options->progress))
        return error_cancelled(error);
    if (reading.kept_rows > reading.most_rows) {
        error_set(error, ERROR_FAILED,
                  "that part of %s needs more than the %s of memory that is available",
                  database->name, number_bytes(reading.most_rows * BYTES_PER_EVENT).text);
        return error_hint(error, "give --partial a narrower --trim, or fewer GPUs");
    }
    vec_each (batch, batches) {
        if (batch->failed) {
            *error = batch->error;
            return false;
        }
    }
    return true;
}

void batches_free(vec_batches *batches)
{
    vec_each (batch, batches) {
        vec_each (rows, &batch->rows)
            vec_free(rows);
        vec_each (naming, &batch->namings)
            free(naming->text);
        intern_free(&batch->label_keys);
        intern_free(&batch->source_keys);
        vec_free(&batch->rows);
        vec_free(&batch->long_ns);
        vec_free(&batch->namings);
        buffer_free(&batch->key);
    }
    vec_free(batches);
}
