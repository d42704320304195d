/*
 * Shares the event tables out among threads. Each table starts as one batch. A thread with nothing
 * to do takes over the second half of what is left of the largest, so threads finish together
 * whatever their speeds, and few rows have to be copied to join the batches up again.
 */
#include "base/machine.h"
#include "base/parallel.h"
#include "part.h"

enum {
    SHORTEST_STRIDE = 10000,
    STRIDES_PER_TABLE = 500,
    BATCHES_PER_THREAD = 8,
    LARGE_TABLE = 500000
};

/* The peak while a profile is indexed; tests/bench measures it. */
enum { BYTES_PER_EVENT = 48 };

/* The turn in which a table is read, where a part is loaded. */
static enum role role_of(const struct batch *batch)
{
    const struct kind_traits *kind = &event_kinds[batch->table->kind];
    return kind->is_background ? ROLE_RANGES : kind->role;
}

static struct batch *add_batch(struct reading *reading, const struct event_table *table,
                               int64_t first, int64_t last)
{
    struct batch *batch = &reading->batches->at[reading->batches->count++];
    batch->reading = reading;
    batch->part = reading->part;
    batch->references = reading->references;
    batch->table = table;
    batch->first_rowid = batch->next_rowid = first;
    batch->last_rowid = last;
    batch->left_out = SPAN_NONE;
    batch->latest_ns = INT64_MIN;
    return batch;
}

static struct batch *claim(struct reading *reading)
{
    struct batch *largest = NULL;
    vec_each (batch, reading->batches) {
        if (reading->role != ROLES && reading->role != role_of(batch))
            continue;
        if (!batch->is_claimed)
            return batch;
        if (batch->stride && batch->last_rowid - batch->next_rowid >= 2 * batch->stride &&
            (!largest ||
             batch->last_rowid - batch->next_rowid > largest->last_rowid - largest->next_rowid))
            largest = batch;
    }
    if (!largest || reading->batches->count == reading->batches->capacity)
        return NULL;
    int64_t middle = largest->next_rowid + (largest->last_rowid - largest->next_rowid) / 2;
    struct batch *half = add_batch(reading, largest->table, middle + 1, largest->last_rowid);
    half->stride = largest->stride;
    half->is_large = largest->is_large;
    largest->last_rowid = middle;
    return half;
}

static void work(void *context, size_t thread)
{
    struct reading *reading = context;
    (void)thread;
    while (!progress_cancelled(reading->progress) && reading->kept_rows <= reading->most_rows) {
        pthread_mutex_lock(&reading->lock);
        struct batch *batch = claim(reading);
        if (batch)
            batch->is_claimed = true;
        pthread_mutex_unlock(&reading->lock);
        if (!batch)
            break;
        batch_read(batch);
    }
}

/* Returns how many rows the table has at most, or 0 where its rowids do not tell. */
static int64_t add_table(struct reading *reading, const struct database *database,
                         const struct event_table *table)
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
    struct batch *batch = add_batch(reading, table, splits ? first : 0, splits ? last : 0);
    batch->stride = splits ? MAX(rows / STRIDES_PER_TABLE, SHORTEST_STRIDE) : 0;
    batch->is_large = rows >= LARGE_TABLE;
    return rows;
}

/* An upper bound from the rowids is free. Only where that is too much are the rows counted. */
static bool check_memory(struct database *database, int64_t rows, int64_t most_rows,
                         struct error *error)
{
    if (rows <= most_rows)
        return true;
    rows = 0;
    for (size_t i = 0; i < event_table_count; i++)
        rows += database_count_rows(database, event_tables[i].name);
    if (rows <= most_rows || database->outcome != SQLITE_OK)
        return database_check(database, error);
    error_set(error, ERROR_FAILED,
              "%s has %s events, which need an estimated %s of memory, and %s is available",
              database->name, number_count(rows).text, number_bytes(rows * BYTES_PER_EVENT).text,
              number_bytes(most_rows * BYTES_PER_EVENT).text);
    error->cause = CAUSE_OUT_OF_MEMORY;
    return error_hint(error, "load a part of it: --partial with --trim START END, or with --gpu N");
}

static void read_in_turn(struct reading *reading, int threads)
{
    static const enum role turns[] = {ROLE_CALLS, ROLE_WORK, ROLE_RANGES};
    for (size_t i = 0; i < LENGTH(turns); i++) {
        reading->role = turns[i];
        parallel_for(threads, (size_t)threads, work, reading);
        if (turns[i] == ROLE_CALLS)
            part_learn_calls(reading->part, reading->batches);
    }
}

static int in_row_order(const void *a, const void *b)
{
    const struct batch *first = a;
    const struct batch *second = b;
    return first->table != second->table ? COMPARE(first->table, second->table)
                                         : COMPARE(first->first_rowid, second->first_rowid);
}

static bool check_outcome(const struct reading *reading, struct error *error)
{
    if (progress_cancelled(reading->progress))
        return error_cancelled(error);
    if (reading->kept_rows > reading->most_rows) {
        error_set(error, ERROR_FAILED,
                  "that part of %s needs more than the %s of memory that is available",
                  reading->name, number_bytes(reading->most_rows * BYTES_PER_EVENT).text);
        return error_hint(error, "give --partial a narrower --trim, or fewer GPUs");
    }
    vec_each (batch, reading->batches)
        if (!database_check(&batch->database, error))
            return false;
    return true;
}

bool read_batches(struct loader *loader, const char *path, struct part *part,
                  const struct load_options *options, struct error *error)
{
    struct database *database = &loader->database;
    vec_batches *batches = &loader->batches;
    struct reading reading = {
        .batches = batches,
        .path = path,
        .name = database->name,
        .references = &loader->references,
        .part = part,
        .progress = options->progress,
        .role = ROLES,
        .most_rows =
            (options->memory_bytes ? options->memory_bytes : machine_memory()) / BYTES_PER_EVENT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    int threads = MAX(options->threads, 1);
    int64_t rows = 0;
    vec_zeroed(batches, event_table_count + BATCHES_PER_THREAD * (size_t)threads);
    batches->count = 0;
    for (size_t i = 0; i < event_table_count; i++)
        if (database_has_table(database, event_tables[i].name) &&
            (!options->work_suffices || kind_is_gpu_work(event_tables[i].kind)))
            rows = number_add(rows, add_table(&reading, database, &event_tables[i]));
    if (!part && !check_memory(database, rows, reading.most_rows, error))
        return false;

    progress_begin(options->progress, "reading events", rows);
    if (part)
        read_in_turn(&reading, threads);
    else
        parallel_for(threads, (size_t)threads, work, &reading);
    vec_sort(batches, in_row_order);
    return check_outcome(&reading, error);
}
