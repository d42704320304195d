/* What each format does. They add to the printer's `line`, which is then written out. */
#pragma once

#include "result/print.h"

struct format_parts {
    void (*begin)(struct buffer *out, const struct result *result);
    void (*row)(struct buffer *out, const struct result *result, const struct value *row,
                bool is_first);
    void (*end)(struct buffer *out, const struct result *result); /* or NULL */
};

extern const struct format_parts csv_parts;
extern const struct format_parts json_parts;
extern const struct format_parts markdown_parts;

/* A known value that is no text, as CSV and JSON both write it. */
void value_add_exact(struct buffer *out, enum value_type type, struct value value);

void table_print(struct printer *printer, const struct result *result);
void printer_flush(struct printer *printer);
