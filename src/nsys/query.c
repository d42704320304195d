/* The user's own SQL. The connection is read-only, and a statement may do nothing but select. */
#include "base/date.h"
#include "base/text.h"
#include "export_file.h"
#include "withheld.h"

static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *inside)
{
    static const char *const listings[] = {"table_info", "table_xinfo", "table_list",
                                           "index_list", "index_info",  "foreign_key_list",
                                           NULL};
    static const char *const dangerous[] = {"load_extension", "fts3_tokenizer", NULL};
    struct export_file *file = context;
    vec_each (view, &file->views)
        if (inside && !strcasecmp(inside, *view)) {
            file->refused_view = *view;
            return SQLITE_DENY;
        }
    if (action == SQLITE_READ && file->withholds_secrets && withheld_is_original(database, first))
        return SQLITE_IGNORE;
    /* On first meeting json_each() or the like, SQLite asks for an update that it never makes. */
    bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE ||
                   (action == SQLITE_UPDATE && !strcmp(first, "sqlite_master")) ||
                   (action == SQLITE_FUNCTION && !name_is_among(second, dangerous)) ||
                   (action == SQLITE_PRAGMA && name_is_among(first, listings));
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static bool refuse(struct error *error)
{
    return error_usage(
        error, "the query may only read: it cannot change the export, attach a file or write one");
}

static bool fail(const struct database *database, struct error *error)
{
    int cause = sqlite3_errcode(database->connection);
    const char *reason = sqlite3_errmsg(database->connection);
    if (cause == SQLITE_AUTH || cause == SQLITE_READONLY)
        return refuse(error);
    if (cause != SQLITE_ERROR && cause != SQLITE_TOOBIG && cause != SQLITE_MISMATCH)
        return database_failed(database, error);
    error_set(error, ERROR_USAGE, "the query failed: %s", reason);
    return text_starts_with(reason, "no such ") &&
           error_hint(error, "schema lists the tables, and schema PROFILE TABLE their columns");
}

static bool prepare(const struct database *database, const char *sql, sqlite3_stmt **query,
                    struct error *error)
{
    const char *rest = NULL;
    sqlite3_stmt *second = NULL;
    if (sqlite3_prepare_v2(database->connection, text_skip_spaces(sql), -1, query, &rest) !=
        SQLITE_OK)
        return fail(database, error);
    if (!*query)
        return error_usage(error, "the query is empty");
    bool is_alone =
        sqlite3_prepare_v2(database->connection, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (!is_alone)
        return error_usage(error, "give one statement at a time; more follows the first ';'");
    return (sqlite3_stmt_readonly(*query) && sqlite3_column_count(*query)) || refuse(error);
}

static struct query_cell read_cell(sqlite3_stmt *query, int column, struct buffer *text)
{
    switch (sqlite3_column_type(query, column)) {
    case SQLITE_INTEGER:
        return (struct query_cell){CELL_INTEGER, .integer = sqlite3_column_int64(query, column)};
    case SQLITE_FLOAT:
        return (struct query_cell){CELL_REAL, .real = sqlite3_column_double(query, column)};
    case SQLITE_TEXT:
        return (struct query_cell){CELL_TEXT, .text = database_text(query, column)};
    case SQLITE_BLOB: {
        const unsigned char *bytes = sqlite3_column_blob(query, column);
        buffer_cut(text, 0);
        for (int i = 0; i < sqlite3_column_bytes(query, column); i++)
            buffer_add_bytes(text,
                             (const char[]){"0123456789ABCDEF"[bytes[i] >> 4],
                                            "0123456789ABCDEF"[bytes[i] & 15]},
                             2);
        return (struct query_cell){CELL_TEXT, .text = buffer_text(text)};
    }
    default:
        return (struct query_cell){.type = CELL_NULL};
    }
}

static bool read_rows(const struct database *database, sqlite3_stmt *query,
                      struct query_reader reader, struct error *error)
{
    int count = sqlite3_column_count(query);
    struct query_cell *cells = memory_zeroed((size_t)count, sizeof *cells);
    struct buffer *texts = memory_zeroed((size_t)count, sizeof *texts);
    for (int i = 0; i < count; i++)
        reader.column(reader.context, sqlite3_column_name(query, i));
    int outcome = SQLITE_ROW;
    for (bool wanted = true; wanted && (outcome = sqlite3_step(query)) == SQLITE_ROW;) {
        for (int i = 0; i < count; i++)
            cells[i] = read_cell(query, i, &texts[i]);
        wanted = reader.row(reader.context, cells);
    }
    for (int i = 0; i < count; i++)
        buffer_free(&texts[i]);
    free(texts);
    free(cells);
    return outcome == SQLITE_ROW || outcome == SQLITE_DONE || fail(database, error);
}

bool query_run(struct export_file *file, const char *sql, struct query_reader reader,
               struct error *error)
{
    struct database *database = &file->database;
    sqlite3_stmt *query = NULL;
    if (file->query_seconds)
        database->deadline_ms = date_steady_ms() + (int64_t)file->query_seconds * 1000;
    bool ran = !file->withholds_secrets || withheld_hide(database, sql, error);
    file->refused_view = NULL;
    sqlite3_set_authorizer(database->connection, authorise, file);
    ran = ran && prepare(database, sql, &query, error) && read_rows(database, query, reader, error);
    sqlite3_finalize(query);
    sqlite3_set_authorizer(database->connection, NULL, NULL);
    if (!ran && file->refused_view)
        error_set(error, ERROR_USAGE, "%s is a view, and an export's own views are never run",
                  file->refused_view);
    bool is_overdue = database->deadline_ms && date_steady_ms() > database->deadline_ms;
    database->deadline_ms = 0;
    if (!ran && error->kind == ERROR_CANCELLED && is_overdue) {
        error_set(error, ERROR_FAILED, "the query was stopped at the limit of %d s",
                  file->query_seconds);
        error_set_hint(error, "in a shell, nsyscope sql has no such limit");
    }
    return ran;
}
