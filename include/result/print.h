/* A result in each of the output formats. All but the table take rows as they are made. */
#pragma once

#include <stdio.h>

#include "base/document.h"
#include "base/progress.h"
#include "result/result.h"

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN };

enum { PRINTER_BATCH_BYTES = 1 << 16 };

struct printer {
    FILE *stream;
    enum format format;
    int width;                 /* of a table */
    bool ascii;                /* in a table */
    bool may_drop_columns;     /* of a table that is too wide */
    size_t batch_bytes;        /* how much may wait before it is written */
    struct progress *progress; /* cancelling it stops the rows; or NULL */
    bool begun;
    struct buffer line;
};

/* Prints a row as it is made, in any format but the table. False on a failed stream or a cancel. */
bool printer_add_row(struct printer *printer, const struct result *result, const struct value *row);

/* Prints all that is left. Notes have no place in CSV, and are left to the caller. */
void printer_finish(struct printer *printer, const struct result *result);

/* The object that --format json prints, with these rows and without the page and the warnings. */
json_t *result_to_json(const struct result *result, json_t *rows);
json_t *result_row_to_json(const struct result *result, size_t row);

/* Adds `text` so that Markdown shows it as it is. */
void markdown_add_text(struct buffer *out, const char *text);
