/* A read-only connection to an export, which is not trusted to have any table or column. */
#pragma once

#include <sqlite3.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

enum { STEPS_BETWEEN_LOOKS = 1000 }; /* of SQLite, at whether to stop */

struct database {
    sqlite3 *connection;
    const char *name; /* for messages */
};

#define WAL_SUFFIX "-wal"

/*
 * Sees the changes that a writer has committed to a WAL. Close it whether or not this succeeds.
 * One thread at a time may use it.
 */
bool database_open(struct database *database, const char *path, const char *name,
                   struct error *error);
void database_close(struct database *database);

/* Keeps a connection from running the file's own views and triggers. */
void database_distrust(const struct database *database);

/* Fails, with what the database holds instead, unless it has some of an export's tables. */
bool database_check_export(const struct database *database, struct error *error);

/* Stored tables only: a view or a virtual table would run the file's own code. */
bool database_has_table(const struct database *database, const char *table);
bool database_has_view(const struct database *database, const char *name);
bool database_has_column(const struct database *database, const char *table, const char *column);

bool database_has_free_pages(const struct database *database);

/* Leaves `*count` as it is for a table that is not there. */
bool database_count_rows(const struct database *database, const char *table, int64_t *count,
                         struct error *error);

typedef void row_taker(void *context, sqlite3_stmt *row);

bool database_query(const struct database *database, const char *sql, row_taker *take,
                    void *context, struct error *error);

/*
 * Adds the space-separated `columns` as a select list, with NULL for those that the table lacks.
 * "a|b" is a, or else b. Fails where one that ends in "!" is missing.
 */
bool database_add_columns(const struct database *database, struct buffer *sql, const char *table,
                          const char *columns, struct error *error);

/* Calls `take` with each row of a small table. A table that is not there has no rows. */
bool database_each_row(const struct database *database, const char *table, const char *columns,
                       row_taker *take, void *context, struct error *error);

/* The same for the rows that meet a condition in SQL. */
bool database_each_row_where(const struct database *database, const char *table,
                             const char *columns, const char *condition, row_taker *take,
                             void *context, struct error *error);

/* From now on, cancelling `progress` stops a query. */
void database_watch(const struct database *database, struct progress *progress);

/* Turns the connection's last failure into an error, and returns false. */
bool database_failed(const struct database *database, struct error *error);

/* A column of the current row: "" for NULL text, and `otherwise` for a NULL number. */
const char *database_text(sqlite3_stmt *row, int column);
int64_t database_integer(sqlite3_stmt *row, int column, int64_t otherwise);
