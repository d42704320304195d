/*
 * Reads event records, waits and the flags of streams. The events stand without these tables, so
 * damage to one of them gives a warning, and the load goes on.
 */
#include "stream_tables.h"

#include "base/parallel.h"
#include "part.h"

enum { FEWEST_CHUNKS_PER_SHARE = 4 };

/* A run of one table's chunks, which one thread reads. */
struct share {
    const struct table *table;
    size_t first_chunk;
    size_t end_chunk;
    take_record *take;
    struct progress *progress;
    const struct part *part; /* or NULL, for all rows */
    int64_t only_caller;     /* the process of rows that name none */

    MAP(struct stream_rows) rows; /* by process key */
    VEC(struct styled_stream) styles;
    bool has_failed;
};

/* Exports write "none" as NULL or as the largest id. */
static uint32_t id_at(const struct record *record, size_t column, int64_t least)
{
    int64_t id = 0;
    return record_number(record, column, &id) && id >= least && id < NONE ? (uint32_t)id : NONE;
}

/* syncType is not read, as its numbers differ between exports. The call's name gives the kind. */
#define CALL_COLUMNS "globalPid correlationId deviceId contextId streamId eventId eventSyncId"
enum { PROCESS, CORRELATION, DEVICE, CONTEXT, STREAM, CUDA_EVENT, RECORDING };

static struct stream_row row_of(const struct record *record)
{
    return (struct stream_row){.correlation = id_at(record, CORRELATION, 1),
                               .ordinal = id_at(record, DEVICE, 0),
                               .context = id_at(record, CONTEXT, 0),
                               .stream = id_at(record, STREAM, 0),
                               .event = id_at(record, CUDA_EVENT, 0),
                               .recording = id_at(record, RECORDING, 1)};
}

static int64_t process_of(const struct share *share, const struct record *record)
{
    int64_t process = process_key(record_integer(record, PROCESS, ABSENT));
    return process == ABSENT ? share->only_caller : process;
}

static struct stream_rows *rows_of(struct share *share, int64_t process)
{
    if (share->rows.count && share->rows.at[share->rows.id].process == process)
        return &share->rows.at[share->rows.id];
    return map_at(&share->rows, &process, sizeof process, (struct stream_rows){.process = process});
}

/* A part needs the records of calls that it lacks too, or a wait would get an older record. */
static void take_event_record(void *context, const struct record *record)
{
    struct stream_rows *rows = rows_of(context, process_of(context, record));
    vec_push(&rows->records, row_of(record));
}

static void take_wait(void *context, const struct record *record)
{
    struct share *share = context;
    int64_t process = process_of(share, record);
    struct stream_row row = row_of(record);
    if (share->part && !part_has_call(share->part, process, row.correlation))
        return;
    struct stream_rows *rows = rows_of(share, process);
    vec_push(&rows->waits, row);
}

#define STREAM_COLUMNS "processId contextId "
enum { STREAM_PID, STREAM_CONTEXT, STREAM_ID, STREAM_FLAG };

static void add_style(struct share *share, const struct record *record, enum stream_style style)
{
    struct stream_key key = {id_at(record, STREAM_PID, 0), id_at(record, STREAM_CONTEXT, 0),
                             id_at(record, STREAM_ID, 0)};
    vec_push(&share->styles, (struct styled_stream){key, style});
}

static void take_stream(void *context, const struct record *record)
{
    /* These are in the order of CUPTI's flags. */
    static const enum stream_style styles[] = {STREAM_STYLE_UNKNOWN, STREAM_BLOCKING,
                                               STREAM_NON_BLOCKING, STREAM_LEGACY};
    uint32_t flag = id_at(record, STREAM_FLAG, 1);
    if (flag < LENGTH(styles))
        add_style(context, record, styles[flag]);
}

static void take_null_stream(void *context, const struct record *record)
{
    add_style(context, record, STREAM_LEGACY);
}

/* What a later table says of a stream holds. */
static const struct stream_table {
    const char *name;
    const char *columns;
    take_record *take;
} stream_tables[] = {
    {RECORD_TABLE, CALL_COLUMNS, take_event_record},
    {WAIT_TABLE, CALL_COLUMNS, take_wait},
    {"TARGET_INFO_CUDA_STREAM", STREAM_COLUMNS "streamId flag", take_stream},
    {"TARGET_INFO_CUDA_CONTEXT_INFO", STREAM_COLUMNS "nullStreamId", take_null_stream},
    {"TARGET_INFO_CUDA_NULL_STREAM", STREAM_COLUMNS "streamId", take_null_stream},
};

static bool goes_on(void *context, int64_t rows)
{
    const struct share *share = context;
    (void)rows;
    return !progress_cancelled(share->progress);
}

static void read_share(void *shares, size_t index)
{
    struct share *share = (struct share *)shares + index;
    struct table_cursor cursor = {
        .table = share->table, .take = share->take, .goes_on = goes_on, .context = share};
    for (size_t chunk = share->first_chunk; chunk < share->end_chunk && !share->has_failed; chunk++)
        share->has_failed = !table_read_chunk(&cursor, chunk, ERROR_IGNORED);
    table_cursor_close(&cursor);
}

static void hand_over(struct builder *builder, struct share *share)
{
    vec_each (rows, &share->rows)
        builder_add_stream_rows(builder, rows);
    vec_each (styled, &share->styles)
        builder_add_stream_style(builder, *styled);
}

static void share_free(struct share *share)
{
    vec_each (rows, &share->rows)
        stream_rows_free(rows);
    map_free(&share->rows);
    vec_free(&share->styles);
}

/* Each share starts as a copy of `blank`. Hands over all of the table's rows, or none. */
static bool read_shares(struct builder *builder, const struct share *blank, int threads)
{
    size_t chunks = blank->table->chunks;
    size_t count = MIN(chunks / FEWEST_CHUNKS_PER_SHARE + 1, (size_t)MAX(threads, 1));
    struct share *shares = memory_zeroed(count, sizeof *shares);
    for (size_t i = 0; i < count; i++) {
        shares[i] = *blank;
        shares[i].first_chunk = chunks * i / count;
        shares[i].end_chunk = chunks * (i + 1) / count;
    }
    parallel_for(threads, count, read_share, shares);
    bool is_read = true;
    for (size_t i = 0; i < count; i++)
        is_read = is_read && !shares[i].has_failed;
    for (size_t i = 0; i < count; i++) {
        if (is_read)
            hand_over(builder, &shares[i]);
        share_free(&shares[i]);
    }
    free(shares);
    return is_read;
}

static void warn_of_damage(struct loader *loader, const char *table)
{
    char *warning = memory_format("%s is damaged, and so is not read", table);
    vec_push(&loader->profile->warnings, builder_string(loader->builder, warning));
    free(warning);
}

bool read_stream_tables(struct loader *loader, const struct part *part,
                        const struct load_options *options, struct error *error)
{
    if (options->preview || options->work_suffices)
        return true;
    struct table table;
    struct share blank = {.table = &table,
                          .progress = options->progress,
                          .part = part,
                          .only_caller = find_only_caller(&loader->batches)};
    for (size_t i = 0; i < LENGTH(stream_tables); i++) {
        const struct stream_table *own = &stream_tables[i];
        if (!database_has_table(&loader->database, own->name))
            continue;
        blank.take = own->take;
        loader_open_table(loader, &table, own->name, own->columns, options);
        bool is_read = table_cover(&table, INT64_MIN, INT64_MAX, ERROR_IGNORED) &&
                       read_shares(loader->builder, &blank, options->threads);
        table_free(&table);
        if (progress_cancelled(options->progress))
            return error_cancelled(error);
        if (!is_read)
            warn_of_damage(loader, own->name);
    }
    return true;
}
