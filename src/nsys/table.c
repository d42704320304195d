#include "table.h"

#include "base/duration.h"

enum { SHORTEST_STRIDE = 10000, STRIDES_PER_TABLE = 500 };

/* Returns whether the table is known to be empty. A table without rowids has no bounds. */
static bool find_bounds(struct table *table, const struct database *database)
{
    char *sql =
        memory_format("SELECT (SELECT min(_rowid_) FROM \"%s\"), (SELECT max(_rowid_) FROM \"%s\")",
                      table->name, table->name);
    sqlite3_stmt *bounds = NULL;
    sqlite3_prepare_v2(database->connection, sql, -1, &bounds, NULL);
    bool is_known = sqlite3_step(bounds) == SQLITE_ROW;
    bool is_empty = is_known && sqlite3_column_type(bounds, 0) == SQLITE_NULL;
    int64_t first = is_known ? sqlite3_column_int64(bounds, 0) : 0;
    int64_t last = is_known ? sqlite3_column_int64(bounds, 1) : 0;
    sqlite3_finalize(bounds);
    free(sql);
    table->has_bounds = is_known && first > -TIME_LIMIT_NS && last >= first && last < TIME_LIMIT_NS;
    if (table->has_bounds && !is_empty) {
        table->first_rowid = first;
        table->last_rowid = last;
        table->most_rows = last - first + 1;
    }
    return is_empty;
}

static char *reason_to_decline(struct table *table, struct database *database,
                               const vec_text *columns)
{
    if (database->has_writer)
        return memory_text("a -wal or -journal file lies beside it");
    if (!table->file->is_utf8)
        return memory_text("its text is UTF-16");
    return table_plan(table, database, columns);
}

void table_open(struct table *table, struct database *database, const struct page_file *file,
                const char *name, const char *columns, bool forces_library)
{
    *table = (struct table){.name = name, .file = file};
    /* An empty table may lack any column. */
    if (find_bounds(table, database))
        columns = "-";
    vec_text found = database_find_columns(database, name, columns);
    table->declined = forces_library ? memory_text("it was asked for")
                                     : reason_to_decline(table, database, &found);
    vec_text_free(&found);
    if (!table->declined)
        return;
    struct buffer list = {0};
    database_add_columns(database, &list, name, columns);
    table->select_list = buffer_take(&list);
    if (table->has_bounds)
        table->stride = MAX(table->most_rows / STRIDES_PER_TABLE, SHORTEST_STRIDE);
}

void table_free(struct table *table)
{
    free(table->declined);
    free(table->select_list);
    vec_free(&table->plan.columns);
    vec_free(&table->leaves);
    *table = (struct table){0};
}

static size_t leaves_per_chunk(const struct table *table)
{
    return BTREE_READ_BYTES / table->file->page_size;
}

bool table_cover(struct table *table, int64_t first, int64_t last, struct error *error)
{
    if (table->declined) {
        table->chunks =
            table->stride ? (size_t)((table->most_rows + table->stride - 1) / table->stride) : 1;
        return true;
    }
    if (!btree_list_leaves(table->file, table->root, first, last, &table->leaves, error))
        return false;
    table->chunks = (table->leaves.count + leaves_per_chunk(table) - 1) / leaves_per_chunk(table);
    return true;
}

static bool read_leaves(struct table_cursor *cursor, const vec_leaves *leaves, size_t first,
                        size_t count, struct error *error)
{
    if (!cursor->reader)
        cursor->reader = btree_reader_new(cursor->table->file, &cursor->table->plan);
    int64_t rows = btree_read_leaves(cursor->reader, leaves, first, count, cursor->take,
                                     cursor->context, error);
    if (rows < 0)
        return false;
    return !cursor->goes_on || cursor->goes_on(cursor->context, rows) || error_cancelled(error);
}

bool table_read_chunk(struct table_cursor *cursor, size_t chunk, struct error *error)
{
    const struct table *table = cursor->table;
    if (table->declined)
        return library_read_chunk(cursor, chunk, error);
    size_t first = chunk * leaves_per_chunk(table);
    return read_leaves(cursor, &table->leaves, first,
                       MIN(leaves_per_chunk(table), table->leaves.count - first), error);
}

bool table_read_near(struct table_cursor *cursor, int64_t rowid, struct error *error)
{
    const struct table *table = cursor->table;
    vec_leaves leaves = {0};
    bool is_read = btree_list_leaves(table->file, table->root, rowid, rowid, &leaves, error);
    /* The claim is left to the chunk that may cover this leaf. */
    vec_each (leaf, &leaves)
        leaf->is_claimed = true;
    is_read = is_read && read_leaves(cursor, &leaves, 0, leaves.count, error);
    vec_free(&leaves);
    return is_read;
}

void table_cursor_close(struct table_cursor *cursor)
{
    btree_reader_free(cursor->reader);
    library_reader_free(cursor->library);
    cursor->reader = NULL;
    cursor->library = NULL;
}
