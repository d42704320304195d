/*
 * Some columns of a large table, as records, in chunks that threads share out. The rows come from
 * the file's pages where they can, and else through libsqlite3. A caller sees no difference.
 */
#pragma once

#include "btree.h"
#include "database.h"

struct table {
    const char *name;
    const struct page_file *file;
    char *declined; /* why libsqlite3 reads it; NULL where its pages are read */

    bool has_bounds; /* the next two are known */
    int64_t first_rowid;
    int64_t last_rowid;
    int64_t most_rows; /* by those; 0 where it has no rows or no bounds */
    size_t chunks;

    /* These are for reading pages. */
    uint32_t root;
    struct record_plan plan;
    vec_leaves leaves;

    /* These are for libsqlite3. */
    char *select_list;
    int64_t stride; /* the rowids of a chunk; 0 for a table that is read in one go */
};

/*
 * `columns` is as for database_add_columns(), with at most MOST_FIELDS. The table must exist, and
 * `database` keeps any failure. It has no chunks until table_cover() is called.
 */
void table_open(struct table *table, struct database *database, const struct page_file *file,
                const char *name, const char *columns, bool forces_library);
void table_free(struct table *table);

/*
 * Adds chunks for at least the rowids from `first` to `last`, which must come after any that were
 * covered before. A declined table is always covered whole.
 */
bool table_cover(struct table *table, int64_t first, int64_t last, struct error *error);

/* table_plan.c: fills in `root` and `plan`. Returns why the pages cannot be read, or NULL. */
char *table_plan(struct table *table, struct database *database, const vec_text *columns);

/* One thread's place in a table. The caller sets the first four members, and zeroes the rest. */
struct table_cursor {
    const struct table *table;
    take_record *take;
    bool (*goes_on)(void *context, int64_t rows); /* is told of rows now and then; may be NULL */
    void *context;

    struct btree_reader *reader;
    struct library_reader *library;
};

/* Fails as cancelled where `goes_on` says no. */
bool table_read_chunk(struct table_cursor *cursor, size_t chunk, struct error *error);

/* Reads only the leaf that would hold `rowid`, covered or not. The table must not be declined. */
bool table_read_near(struct table_cursor *cursor, int64_t rowid, struct error *error);

void table_cursor_close(struct table_cursor *cursor);

/* table_library.c: reading a declined table. */
bool library_read_chunk(struct table_cursor *cursor, size_t chunk, struct error *error);
void library_reader_free(struct library_reader *library);
