/*
 * A connection to an export, which is not trusted to have any table or column. The first failure
 * sticks: later statements do nothing and have no rows, and database_check() reports it.
 */
#pragma once

#include <sqlite3.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

struct database {
    sqlite3 *connection;
    const char *name; /* for messages */
    bool has_writer;  /* a WAL or a journal lies beside the file */
    int outcome;      /* of the first call into SQLite that failed; else SQLITE_OK */
    struct error failure;
    struct progress *progress; /* of database_watch() */
    int64_t deadline_ms;       /* on the steady clock, after which a watched query stops; or 0 */
};

#define WAL_SUFFIX "-wal"

/*
 * Opens a file read-only, with the changes that a writer has committed to a WAL. Close it whether
 * or not this succeeds. One thread at a time may use it.
 */
bool database_open(struct database *database, const char *path, const char *name,
                   struct error *error);
void database_close(struct database *database);

/*
 * Keeps a connection from running the file's own triggers and functions. Its views are never run
 * either: database_has_table() passes them over, and query.c refuses them.
 */
void database_distrust(const struct database *database);

/* Fails, with what the database holds instead, unless it has some of an export's tables. */
bool database_check_export(struct database *database, struct error *error);

/* Ignores case, as SQL does. `name` may be NULL, and the list ends with NULL. */
bool name_is_among(const char *name, const char *const names[]);

/* Stored tables only: a view or a virtual table would run the file's own code. */
bool database_has_table(const struct database *database, const char *table);
bool database_has_view(const struct database *database, const char *name);
bool database_has_column(const struct database *database, const char *table, const char *column);

bool database_has_free_pages(const struct database *database);

/* A table that is not there has no rows. */
int64_t database_count_rows(struct database *database, const char *table);

/* These two take the format of sqlite3_mprintf(). The query is NULL after a failure. */
void database_run(struct database *database, const char *format, ...);
sqlite3_stmt *database_query(struct database *database, const char *format, ...);

/* The INTEGER PRIMARY KEY that is a table's rowid, or NULL. The caller frees it. */
char *database_rowid_column(struct database *database, const char *table);

/*
 * The names of the space-separated `columns`, with NULL for those that the table lacks. "a|b" is
 * a, or else b. The database fails where one that ends in "!" is missing.
 */
vec_text database_find_columns(struct database *database, const char *table, const char *columns);

/* Adds such columns as a select list. */
void database_add_columns(struct database *database, struct buffer *sql, const char *table,
                          const char *columns);

/* A query for such columns of all rows. NULL where the table is not there. */
sqlite3_stmt *database_select(struct database *database, const char *table, const char *columns);

/* Moves a query, which may be NULL, to its next row. Where there is none, it frees the query. */
bool database_step(struct database *database, sqlite3_stmt *query);

/* Takes what a call into SQLite returned. */
void database_note(struct database *database, int outcome);
bool database_check(const struct database *database, struct error *error);

/* From now on, cancelling `progress` stops a query. */
void database_watch(struct database *database, struct progress *progress);

/* Turns the connection's last failure into an error, and returns false. */
bool database_failed(const struct database *database, struct error *error);

/* A column of the current row: "" for NULL text, and `otherwise` for a NULL number. */
const char *database_text(sqlite3_stmt *row, int column);
int64_t database_integer(sqlite3_stmt *row, int column, int64_t otherwise);
