#include "database.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/date.h"
#include "base/file.h"

static void configure_library(void)
{
    /* Counting allocations takes a lock that all reading threads would share. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static bool has_side_file(const char *path, const char *suffix)
{
    struct stat status;
    char *side = file_side_path(path, suffix);
    bool has = stat(side, &status) == 0 && status.st_size > 0;
    free(side);
    return has;
}

/*
 * Neither way of opening takes a lock or makes a file, so a read-only folder or NFS is fine.
 * "immutable" is blind to the files in which a writer keeps its changes.
 */
static char *read_only_uri(const char *path, bool has_writer)
{
    struct buffer uri = buffer_of(*path == '/' ? "file://" : "file:./");
    for (const char *c = path; *c; c++) {
        if (isalnum((unsigned char)*c) || strchr("/._-", *c))
            buffer_add_bytes(&uri, c, 1);
        else
            buffer_format(&uri, "%%%02X", (unsigned char)*c);
    }
    buffer_add(&uri, has_writer ? "?mode=ro&vfs=unix-none" : "?mode=ro&immutable=1");
    return buffer_take(&uri);
}

bool database_open(struct database *database, const char *path, const char *name,
                   struct error *error)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_library);

    *database = (struct database){.name = name};
    database->has_writer = has_side_file(path, WAL_SUFFIX) || has_side_file(path, "-journal");
    char *uri = read_only_uri(path, database->has_writer);
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    database_note(database, sqlite3_open_v2(uri, &database->connection, flags, NULL));
    free(uri);
    if (!database_check(database, error))
        return false;
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    database_distrust(database);
    /*
     * In the exclusive mode, the index of a WAL is kept in memory and not in a file.
     * Each page is read once, so a page cache that fits the processor's is the quickest.
     */
    database_run(database, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = 16;"
                           " SELECT count(*) FROM sqlite_master");
    return database_check(database, error);
}

void database_distrust(const struct database *database)
{
#if SQLITE_VERSION_NUMBER >= \
    3031000 /* before it, a schema can run code only in views and triggers */
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
#endif
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
}

void database_close(struct database *database)
{
    sqlite3_close(database->connection);
    database->connection = NULL;
}

bool database_failed(const struct database *database, struct error *error)
{
    int cause = sqlite3_errcode(database->connection);
    const char *reason = sqlite3_errmsg(database->connection);
    if (cause == SQLITE_NOMEM && errno == ENOMEM)
        memory_exhausted();
    /* libsqlite3 says the same of some damage, where no allocation has failed. */
    if (cause == SQLITE_NOMEM)
        return error_failed(error, "cannot read %s: it is corrupt, or too large for SQLite",
                            database->name);
    if (cause == SQLITE_INTERRUPT)
        return error_cancelled(error);
    if (sqlite3_extended_errcode(database->connection) == SQLITE_READONLY_ROLLBACK) {
        error_set(error, ERROR_FAILED, "%s is half changed: a -journal file lies beside it",
                  database->name);
        return error_hint(error, "wait for the program that is writing it; if that has died, "
                                 "open the file once with sqlite3 to take the change back");
    }
    if (cause != SQLITE_CORRUPT && cause != SQLITE_NOTADB)
        return error_failed(error, "cannot read %s: %s", database->name, reason);
    error_set(error, ERROR_FAILED, "%s is corrupt: %s", database->name, reason);
    error->cause = CAUSE_CORRUPT;
    return error_hint(error, "copy it again, or export it again: nsys export --type sqlite REPORT");
}

void database_note(struct database *database, int outcome)
{
    if (outcome == SQLITE_OK || outcome == SQLITE_DONE || database->outcome != SQLITE_OK)
        return;
    database->outcome = outcome;
    database_failed(database, &database->failure);
}

bool database_check(const struct database *database, struct error *error)
{
    if (database->outcome != SQLITE_OK)
        *error = database->failure;
    return database->outcome == SQLITE_OK;
}

void database_run(struct database *database, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql)
        memory_exhausted();
    if (database->outcome == SQLITE_OK)
        database_note(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
    sqlite3_free(sql);
}

sqlite3_stmt *database_query(struct database *database, const char *format, ...)
{
    sqlite3_stmt *query = NULL;
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!sql)
        memory_exhausted();
    if (database->outcome == SQLITE_OK)
        database_note(database, sqlite3_prepare_v2(database->connection, sql, -1, &query, NULL));
    sqlite3_free(sql);
    return query;
}

bool database_step(struct database *database, sqlite3_stmt *query)
{
    int outcome = query && database->outcome == SQLITE_OK ? sqlite3_step(query) : SQLITE_DONE;
    if (outcome == SQLITE_ROW)
        return true;
    database_note(database, outcome);
    sqlite3_finalize(query);
    return false;
}

/* A question that SQLite cannot answer has the answer no, and is not a failure. */
static bool finds_row(const struct database *database, const char *sql, const char *first,
                      const char *second)
{
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(database->connection, sql, -1, &query, NULL);
    if (first)
        sqlite3_bind_text(query, 1, first, -1, SQLITE_STATIC);
    if (second)
        sqlite3_bind_text(query, 2, second, -1, SQLITE_STATIC);
    bool found = sqlite3_step(query) == SQLITE_ROW;
    sqlite3_finalize(query);
    return found;
}

bool database_has_table(const struct database *database, const char *table)
{
    return finds_row(database,
                     "SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
                     " AND name = ?1 COLLATE NOCASE",
                     table, NULL);
}

bool database_has_view(const struct database *database, const char *name)
{
    return finds_row(database,
                     "SELECT 1 FROM sqlite_master WHERE type IN ('view', 'table') AND rootpage = 0 "
                     "AND name = ?1 COLLATE NOCASE",
                     name, NULL);
}

bool database_has_free_pages(const struct database *database)
{
    return finds_row(database, "SELECT 1 FROM pragma_freelist_count WHERE freelist_count", NULL,
                     NULL);
}

int64_t database_count_rows(struct database *database, const char *table)
{
    int64_t count = 0;
    if (!database_has_table(database, table))
        return 0;
    sqlite3_stmt *row = database_query(database, "SELECT count(*) FROM \"%w\"", table);
    while (database_step(database, row))
        count = sqlite3_column_int64(row, 0);
    return count;
}

bool database_has_column(const struct database *database, const char *table, const char *column)
{
    /* Generated columns, which would run the file's own expressions, are not listed here. */
    return finds_row(database, "SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2 COLLATE NOCASE",
                     table, column);
}

bool name_is_among(const char *name, const char *const names[])
{
    for (; name && *names; names++)
        if (!strcasecmp(name, *names))
            return true;
    return false;
}

bool database_check_export(struct database *database, struct error *error)
{
    static const char *const signs[] = {"StringIds",
                                        "NVTX_EVENTS",
                                        "META_DATA_EXPORT",
                                        "EXPORT_META_DATA",
                                        "ANALYSIS_DETAILS",
                                        "TARGET_INFO_GPU",
                                        NULL};
    enum { MOST_LISTED = 6 };
    sqlite3_stmt *tables =
        database_query(database, "SELECT name FROM sqlite_master WHERE type = 'table'");
    struct buffer names = {0};
    bool is_export = false;
    for (int count = 0; database_step(database, tables); count++) {
        const char *name = database_text(tables, 0);
        is_export = is_export || name_is_among(name, signs) ||
                    !strncasecmp(name, "CUPTI_ACTIVITY_KIND_", strlen("CUPTI_ACTIVITY_KIND_"));
        if (count <= MOST_LISTED) {
            buffer_separate(&names, ", ");
            buffer_format(&names, "%.60s", count < MOST_LISTED ? name : "...");
        }
    }
    if (!is_export) {
        error_set(error, ERROR_FAILED, "%s is a SQLite database, but not an Nsight Systems export",
                  database->name);
        error_set_hint(error, "%s%s", names.count ? "its tables are: " : "it has no tables",
                       buffer_text(&names));
    }
    buffer_free(&names);
    return is_export;
}

char *database_rowid_column(struct database *database, const char *table)
{
    /* Any other primary key has an index. */
    sqlite3_stmt *row =
        database_query(database,
                       "SELECT name FROM pragma_table_info(%Q) WHERE pk AND NOT EXISTS"
                       " (SELECT 1 FROM pragma_index_list(%Q) WHERE origin = 'pk')",
                       table, table);
    char *name = NULL;
    while (database_step(database, row))
        memory_replace_text(&name, database_text(row, 0));
    return name;
}

vec_text database_find_columns(struct database *database, const char *table, const char *columns)
{
    vec_text present = {0};
    sqlite3_stmt *row = database_query(database, "SELECT name FROM pragma_table_info(%Q)", table);
    while (database_step(database, row))
        vec_push(&present, memory_text(database_text(row, 0)));
    vec_push(&present, NULL);

    vec_text names = {0};
    char *list = memory_text(columns);
    char *rest = list;
    for (char *column = NULL; database->outcome == SQLITE_OK && (column = strsep(&rest, " "));) {
        bool required = strchr(column, '!') != NULL;
        const char *wanted = column;
        const char *found = NULL;
        for (const char *name = NULL; !found && (name = strsep(&column, "|!"));)
            if (*name && name_is_among(name, (const char *const *)present.at))
                found = name;
        vec_push(&names, found ? memory_text(found) : NULL);
        if (!found && required) {
            database->outcome = SQLITE_ERROR;
            error_set(&database->failure, ERROR_FAILED,
                      "%s cannot be read: its table %s has no column '%s'", database->name, table,
                      wanted);
        }
    }
    free(list);
    vec_text_free(&present);
    return names;
}

void database_add_columns(struct database *database, struct buffer *sql, const char *table,
                          const char *columns)
{
    vec_text names = database_find_columns(database, table, columns);
    vec_each (name, &names) {
        buffer_add(sql, name == names.at ? "" : ", ");
        if (*name)
            buffer_format(sql, "\"%s\"", *name);
        else
            buffer_add(sql, "NULL");
    }
    vec_text_free(&names);
}

static int must_stop(void *context)
{
    const struct database *database = context;
    return progress_cancelled(database->progress) ||
           (database->deadline_ms && date_steady_ms() > database->deadline_ms);
}

void database_watch(struct database *database, struct progress *progress)
{
    enum { STEPS_BETWEEN_LOOKS = 1000 };
    database->progress = progress;
    sqlite3_progress_handler(database->connection, STEPS_BETWEEN_LOOKS, must_stop, database);
}

sqlite3_stmt *database_select(struct database *database, const char *table, const char *columns)
{
    if (database->outcome != SQLITE_OK || !database_has_table(database, table))
        return NULL;
    struct buffer list = {0};
    database_add_columns(database, &list, table, columns);
    sqlite3_stmt *query = database_query(database, "SELECT %s FROM \"%w\"", list.at, table);
    buffer_free(&list);
    return query;
}

const char *database_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

int64_t database_integer(sqlite3_stmt *row, int column, int64_t otherwise)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? otherwise
                                                           : sqlite3_column_int64(row, column);
}
