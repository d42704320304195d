#include "formats.h"

static const struct format_parts *const parts[] = {
    [FORMAT_CSV] = &csv_parts,
    [FORMAT_JSON] = &json_parts,
    [FORMAT_MARKDOWN] = &markdown_parts,
};

/* With a point or an exponent, so that a reader takes it for a real. */
static void add_real(struct buffer *out, double real, bool is_exact)
{
    size_t before = out->count;
    buffer_format(out, "%.*g", is_exact ? 15 : 9, real);
    if (is_exact && strtod(out->at + before, NULL) != real) {
        buffer_cut(out, before);
        buffer_format(out, "%.17g", real);
    }
    if (!strpbrk(out->at + before, ".e"))
        buffer_add(out, ".0");
}

void value_add_exact(struct buffer *out, enum value_type type, struct value value)
{
    switch (value_type_of(type, value)) {
    case VALUE_FLAG:
        buffer_add(out, value.integer ? "true" : "false");
        break;
    case VALUE_SHARE:
    case VALUE_CHANGE:
    case VALUE_REAL:
        add_real(out, value.real, type == VALUE_ANY);
        break;
    case VALUE_TENTHS:
    case VALUE_MEAN_DURATION:
        if (fabs(value.real) < 1e17)
            buffer_add_decimal(out, number_rounded(value.real * 10), 1);
        else
            buffer_format(out, "%.1f", value.real);
        break;
    case VALUE_MEGABYTES:
        buffer_add_decimal(out, number_rounded(value.real * 1000), 3);
        break;
    default:
        buffer_add_decimal(out, value.integer, 0);
    }
}

void printer_flush(struct printer *printer)
{
    fwrite(buffer_text(&printer->line), 1, printer->line.count, printer->stream);
    buffer_cut(&printer->line, 0);
}

bool printer_add_row(struct printer *printer, const struct result *result, const struct value *row)
{
    if (!printer->begun)
        parts[printer->format]->begin(&printer->line, result);
    parts[printer->format]->row(&printer->line, result, row, !printer->begun);
    printer->begun = true;
    if (printer->line.count < printer->batch_bytes)
        return true;
    printer_flush(printer);
    return !ferror(printer->stream) && !progress_cancelled(printer->progress);
}

void printer_finish(struct printer *printer, const struct result *result)
{
    if (result->is_written)
        return;
    if (result->page.count && printer->format != FORMAT_JSON) {
        buffer_add(&printer->line, result->page.at);
    } else if (printer->format == FORMAT_TABLE) {
        table_print(printer, result);
    } else {
        for (size_t row = 0; result->cells.count && row < result->row_count; row++)
            printer_add_row(printer, result, result_row(result, row));
        if (!printer->begun)
            parts[printer->format]->begin(&printer->line, result);
        if (parts[printer->format]->end)
            parts[printer->format]->end(&printer->line, result);
    }
    printer_flush(printer);
    buffer_free(&printer->line);
}
