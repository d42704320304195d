/* Aligned columns, for people. */
#include "base/text.h"
#include "formats.h"
#include "result/cells.h"

static void add_cell(struct printer *printer, const char *text, int width, bool to_right)
{
    struct buffer *line = &printer->line;
    int own = text_width(text, printer->ascii);
    char *cut = NULL;
    if (own > width) {
        text = cut =
            memory_format("%.*s…", (int)text_fitting(text, width - 1, printer->ascii), text);
        own = text_width(text, printer->ascii);
    }
    buffer_format(line, "%*s", to_right ? width - own : 0, "");
    text_add_clean(line, text, printer->ascii);
    buffer_format(line, "%*s", (to_right ? 0 : width - own) + COLUMN_GAP, "");
    free(cut);
}

static void end_line(struct printer *printer)
{
    struct buffer *line = &printer->line;
    while (line->count && line->at[line->count - 1] == ' ')
        buffer_cut(line, line->count - 1);
    buffer_add(line, "\n");
    printer_flush(printer);
}

/* The rest of a line that is `indent` cells long so far, and as many more as it takes. */
static void print_wrapped(struct printer *printer, int indent, const char *text, bool wraps)
{
    enum { WIDEST = 100, NARROWEST = 20 };
    int width = MAX(MIN(printer->width, WIDEST) - indent, NARROWEST);
    do {
        size_t length = wraps ? text_wrapping(text, width, printer->ascii) : strlen(text);
        char *part = memory_text_part(text, length);
        text_add_clean(&printer->line, part, printer->ascii);
        end_line(printer);
        free(part);
        text += length;
        buffer_format(&printer->line, "%*s", *text ? indent : 0, "");
    } while (*text);
}

/* Says whether the row has any long values. */
static bool print_below(struct printer *printer, const struct result *result,
                        const struct value *row)
{
    enum { MARGIN = 3 };
    int width = 0;
    bool printed = false;
    for (size_t i = 0; i < result->column_count; i++)
        if (value_type_is_long(result->columns[i].type) && result->columns[i].title)
            width = MAX(width, (int)strlen(result->columns[i].title));
    for (size_t i = 0; i < result->column_count; i++) {
        const struct column *column = &result->columns[i];
        if (!value_type_is_long(column->type) || !column->title || !row[i].known)
            continue;
        buffer_format(&printer->line, "%*s", MARGIN, "");
        add_cell(printer, column->title, width, false);
        print_wrapped(printer, MARGIN + width + COLUMN_GAP, row[i].text,
                      column->type == VALUE_PROSE);
        printed = true;
    }
    return printed;
}

static bool print_fields(struct printer *printer, const struct result *result)
{
    int width = 0;
    vec_each (field, &result->fields)
        if (field->column.title)
            width = MAX(width, (int)strlen(field->column.title));
    vec_each (field, &result->fields) {
        if (!field->column.title)
            continue;
        struct buffer text = {0};
        value_add_readable(&text, field->column.type, field->value);
        add_cell(printer, field->column.title, width, false);
        print_wrapped(printer, width + COLUMN_GAP,
                      field->value.known ? buffer_text(&text) : "unknown",
                      field->column.type == VALUE_PROSE);
        buffer_free(&text);
    }
    return width > 0;
}

/* Adds to `dropped` the titles of the columns that did not fit. */
static void print_rows(struct printer *printer, const struct result *result, struct buffer *dropped)
{
    struct cells cells = {0};
    struct buffer text = {0};
    cells_measure(&cells, result, printer->width, printer->ascii, printer->may_drop_columns);
    const int *widths = cells.widths;
    for (size_t i = 0; i < result->column_count; i++)
        if (widths[i] == DROPPED)
            buffer_add_item(dropped, ", ", result_title(result, i));
    size_t wrapped = cells_wrapped_column(&cells, result);
    for (size_t line = 0; line <= result->row_count; line++) {
        int indent = 0;
        for (size_t i = 0; i < result->column_count; i++) {
            if (widths[i] <= 0)
                continue;
            buffer_cut(&text, 0);
            if (line == 0)
                buffer_add(&text, result_title(result, i));
            else if (i == wrapped)
                cells_add_whole(&text, &cells, result, result_row(result, line - 1), i);
            else
                cells_add_fitted(&text, &cells, result, result_row(result, line - 1), i);
            if (i == wrapped)
                break;
            add_cell(printer, buffer_text(&text), widths[i], !result_aligns_left(result, i));
            indent += widths[i] + COLUMN_GAP;
        }
        print_wrapped(printer, indent, result->wraps_last ? buffer_text(&text) : "", true);
        if (line && print_below(printer, result, result_row(result, line - 1)) &&
            line < result->row_count)
            end_line(printer);
    }
    buffer_free(&text);
    cells_free(&cells);
}

void table_print(struct printer *printer, const struct result *result)
{
    struct buffer dropped = {0};
    bool printed = print_fields(printer, result);
    if (result->row_count) {
        if (printed)
            end_line(printer);
        print_rows(printer, result, &dropped);
        printed = true;
    }
    if (printed && (result->notes.count || dropped.count))
        end_line(printer);
    vec_each (note, &result->notes) {
        buffer_add(&printer->line, printed ? "note: " : "");
        text_add_clean(&printer->line, *note, printer->ascii);
        end_line(printer);
    }
    if (dropped.count) {
        buffer_add(&printer->line, "note: a wider terminal, or another --format, also has: ");
        text_add_clean(&printer->line, dropped.at, printer->ascii);
        end_line(printer);
    }
    buffer_free(&dropped);
}
