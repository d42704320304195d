/*
 * A result's cells as a table shows them. Rows with different names never read the same: kernels
 * of one short name get the template arguments that differ, and a name is cut where it does not
 * differ from the others in its column. The rows may be sorted after they are measured.
 */
#pragma once

#include "base/intern.h"
#include "result/result.h"

/* The different values of one column of text. */
struct column_texts {
    struct interner keys; /* a cell's text, and after a NUL the full name where that counts */
    vec_text whole;       /* by the key's id */
    vec_text cut;         /* the same at the column's width; empty, or NULL, where it stays whole */
};

/* A zeroed one is empty. */
struct cells {
    VEC(struct column_texts) columns;
    int *widths; /* 0 for a hidden column, or DROPPED */
};

enum { COLUMN_GAP = 2, DROPPED = -1 };

/*
 * Sets each column's width, narrowing text so that a line fits `width`. If it `may_drop` them, the
 * last columns give way to names. It may be called again, for the same result.
 */
void cells_measure(struct cells *cells, const struct result *result, int width, bool ascii,
                   bool may_drop);
void cells_free(struct cells *cells);

/*
 * A cell's text, not yet cleaned for a terminal: all of it, or with a name cut to its column. The
 * caller cuts whatever is still too wide at its end.
 */
void cells_add_whole(struct buffer *out, const struct cells *cells, const struct result *result,
                     const struct value *row, size_t column);
void cells_add_fitted(struct buffer *out, const struct cells *cells, const struct result *result,
                      const struct value *row, size_t column);

/* The column whose text goes on in further lines, or `column_count` where none does. */
size_t cells_wrapped_column(const struct cells *cells, const struct result *result);
