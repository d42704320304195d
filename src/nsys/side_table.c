/* Reading all rows of a large table that holds no events. */
#include "loader.h"

struct side_reading {
    const struct side_table *table;
    struct progress *progress;
};

static void take_row(void *context, const struct record *record)
{
    const struct side_reading *reading = context;
    reading->table->take(reading->table->context, record);
}

static bool report_rows(void *context, int64_t rows)
{
    const struct side_reading *reading = context;
    progress_advance(reading->progress, rows);
    return !progress_cancelled(reading->progress);
}

bool read_side_table(struct loader *loader, const struct side_table *side,
                     const struct load_options *options, struct error *error)
{
    struct table table;
    struct side_reading reading = {side, options->progress};
    struct table_cursor cursor = {
        .table = &table, .take = take_row, .goes_on = report_rows, .context = &reading};
    loader_open_table(loader, &table, side->name, side->columns, options);
    progress_begin(options->progress, side->stage, table.most_rows);
    bool is_read = database_check(&loader->database, error) &&
                   table_cover(&table, INT64_MIN, INT64_MAX, error);
    for (size_t chunk = 0; is_read && chunk < table.chunks; chunk++)
        is_read = table_read_chunk(&cursor, chunk, error);
    table_cursor_close(&cursor);
    table_free(&table);
    return is_read;
}
