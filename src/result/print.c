#include "formats.h"

static const struct format_parts *const parts[] = {
    [FORMAT_CSV] = &csv_parts,
    [FORMAT_JSON] = &json_parts,
    [FORMAT_MARKDOWN] = &markdown_parts,
};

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
    printer_flush(printer);
    return !ferror(printer->stream);
}

void printer_finish(struct printer *printer, const struct result *result)
{
    if (result->page.count && printer->format != FORMAT_JSON) {
        buffer_add(&printer->line, result->page.at);
    } else if (printer->format == FORMAT_TABLE) {
        table_print(printer, result);
    } else {
        for (size_t row = 0; result->cells.count && row < result->row_count; row++)
            printer_add_row(printer, result, result_row(result, row));
        if (!printer->begun)
            parts[printer->format]->begin(&printer->line, result);
        parts[printer->format]->end(&printer->line, result);
    }
    printer_flush(printer);
    buffer_free(&printer->line);
}
