/*
 * Reads a table through libsqlite3. A row is handed over as the arguments of a function in the
 * WHERE clause, which costs half of stepping through a SELECT. The function's result is NULL, so
 * the query itself has no rows.
 */
#include "base/number.h"
#include "table.h"

enum { ROWS_PER_REPORT = 8192 };

struct library_reader {
    struct database database; /* a connection serves one thread */
    sqlite3_stmt *query;
    struct converter converter;
    struct buffer bytes; /* of the row's texts and blobs */
    int64_t unreported;
};

static struct field field_of(sqlite3_value *value, struct buffer *bytes)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL)
        return (struct field){.type = FIELD_NULL};
    if (type == SQLITE_INTEGER)
        return (struct field){.integer = sqlite3_value_int64(value), .type = FIELD_INTEGER};
    if (type == SQLITE_FLOAT)
        return (struct field){.real = sqlite3_value_double(value), .type = FIELD_REAL};
    const void *content =
        type == SQLITE_TEXT ? (const void *)sqlite3_value_text(value) : sqlite3_value_blob(value);
    struct field field = {.offset = bytes->count,
                          .size = content ? (uint32_t)sqlite3_value_bytes(value) : 0,
                          .type = type == SQLITE_TEXT ? FIELD_TEXT : FIELD_BLOB};
    vec_append(bytes, content, field.size);
    return field;
}

static bool report_rows(const struct table_cursor *cursor)
{
    int64_t rows = cursor->library->unreported;
    cursor->library->unreported = 0;
    return !cursor->goes_on || cursor->goes_on(cursor->context, rows);
}

static void take_row(sqlite3_context *call, int count, sqlite3_value **values)
{
    const struct table_cursor *cursor = sqlite3_user_data(call);
    struct library_reader *library = cursor->library;
    struct field fields[MOST_FIELDS] = {0};
    struct record record = {.fields = fields, .converter = &library->converter};
    library->bytes.count = 0;
    for (int i = 0; i < count; i++) {
        fields[i] = field_of(values[i], &library->bytes);
        record.filled |= (uint32_t)(fields[i].type != FIELD_NULL) << i;
    }
    vec_reserve(&library->bytes, library->bytes.count + RECORD_SLACK);
    record.bytes = (const uint8_t *)library->bytes.at;
    cursor->take(cursor->context, &record);
    if (++library->unreported == ROWS_PER_REPORT && !report_rows(cursor))
        sqlite3_result_error_code(call, SQLITE_INTERRUPT);
}

static void connect_reader(struct table_cursor *cursor)
{
    const struct table *table = cursor->table;
    cursor->library = memory_zeroed(1, sizeof *cursor->library);
    struct database *database = &cursor->library->database;
    if (!database_open(database, table->file->path, table->file->name, ERROR_IGNORED))
        return;
    sqlite3_create_function(database->connection, "take", -1, SQLITE_UTF8, cursor, take_row, NULL,
                            NULL);
    cursor->library->query =
        database_query(database, "SELECT 1 FROM \"%w\" NOT INDEXED WHERE %stake(%s)", table->name,
                       table->stride ? "_rowid_ BETWEEN ?1 AND ?2 AND " : "", table->select_list);
}

bool library_read_chunk(struct table_cursor *cursor, size_t chunk, struct error *error)
{
    const struct table *table = cursor->table;
    if (!cursor->library)
        connect_reader(cursor);
    struct library_reader *library = cursor->library;
    if (!database_check(&library->database, error))
        return false;
    if (table->stride) {
        int64_t first = table->first_rowid + (int64_t)chunk * table->stride;
        sqlite3_bind_int64(library->query, 1, first);
        sqlite3_bind_int64(library->query, 2, first + table->stride - 1);
    }
    database_note(&library->database, sqlite3_step(library->query));
    sqlite3_reset(library->query);
    return database_check(&library->database, error) &&
           (report_rows(cursor) || error_cancelled(error));
}

void library_reader_free(struct library_reader *library)
{
    if (!library)
        return;
    sqlite3_finalize(library->query);
    database_close(&library->database);
    converter_free(&library->converter);
    buffer_free(&library->bytes);
    free(library);
}
