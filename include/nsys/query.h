/* An export as a database: what is in it, and read-only queries on it. */
#pragma once

#include "trace/format.h"

struct export_file;

/* A report is converted as for loading. Cancelling the progress stops a query. NULL on failure. */
struct export_file *export_open(const char *path, const struct load_options *options,
                                struct error *error);
void export_close(struct export_file *file);

/* One of the profiler's own warnings or errors. */
struct diagnostic {
    bool is_error;
    char *text;
};

typedef VEC(struct diagnostic) vec_diagnostics;

/* Each text once. The caller frees them. */
bool export_diagnostics(struct export_file *file, vec_diagnostics *diagnostics,
                        struct error *error);

struct schema_column {
    char *name;
    char *type;
    char *description; /* the export's own, or else ours; or NULL */
    char *table;       /* with `column`, what it refers to; or NULL */
    char *column;
};

struct schema_table {
    char *name;
    char *description; /* or NULL */
    int64_t rows;      /* negative unless they were counted */
    VEC(struct schema_column) columns;
};

struct schema_example {
    const char *title;
    const char *table;
    const char *sql;
};

struct schema {
    VEC(struct schema_table) tables;     /* stored ones, by name */
    VEC(struct schema_example) examples; /* those that this export can run */
};

bool schema_read(struct schema *schema, struct export_file *file, bool count_rows,
                 struct error *error);
void schema_free(struct schema *schema);

struct query_cell {
    /* A blob is text, in hexadecimal. */
    enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } type;
    int64_t integer;
    double real;
    const char *text;
};

struct query_reader {
    void (*column)(void *context, const char *name);
    bool (*row)(void *context, const struct query_cell *cells); /* false stops the query */
    void *context;
};

/* One statement that only reads. A mistake in it is a usage error. */
bool query_run(struct export_file *file, const char *sql, struct query_reader reader,
               struct error *error);
