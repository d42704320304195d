#include "stack_reader.h"

#include "base/file.h"
#include "base/parallel.h"
#include "loader.h"
#include "nsys/python_payload.h"
#include "operations.h"

struct scan_share {
    const struct table *table;
    const struct table_scan *scan;
    struct progress *progress;
    struct error error;
    bool has_failed;
};

static void scan_share(void *shares, size_t index)
{
    struct scan_share *share = (struct scan_share *)shares + index;
    const struct table_scan *scan = share->scan;
    struct table_cursor cursor = {.table = share->table,
                                  .take = scan->take,
                                  .context = (char *)scan->contexts + index * scan->size};
    size_t chunks = share->table->chunks;
    for (size_t chunk = chunks * index / scan->count;
         chunk < chunks * (index + 1) / scan->count && !share->has_failed; chunk++)
        share->has_failed = progress_cancelled(share->progress)
                                ? !error_cancelled(&share->error)
                                : !table_read_chunk(&cursor, chunk, &share->error);
    table_cursor_close(&cursor);
}

bool stack_reader_scan(struct stack_reader *reader, struct table_scan scan, struct error *error)
{
    struct database *database = &reader->export->database;
    struct table table;
    if (!database_has_table(database, scan.name))
        return true;
    table_open(&table, database, &reader->file, scan.name, scan.columns,
               reader->options->forces_library);
    bool is_read =
        database_check(database, error) && table_cover(&table, INT64_MIN, INT64_MAX, error);
    struct scan_share *shares = memory_zeroed(scan.count, sizeof *shares);
    for (size_t i = 0; i < scan.count; i++)
        shares[i] = (struct scan_share){&table, &scan, .progress = reader->options->progress};
    if (is_read)
        parallel_for(reader->options->threads, scan.count, scan_share, shares);
    for (size_t i = 0; is_read && i < scan.count; i++) {
        is_read = !shares[i].has_failed;
        if (!is_read)
            *error = shares[i].error;
    }
    free(shares);
    table_free(&table);
    return is_read;
}

uint32_t stack_reader_want(struct stack_reader *reader, int64_t id)
{
    (void)map_at(&reader->strings, &id, sizeof id, NULL);
    return reader->strings.id;
}

uint32_t stack_reader_thread(struct stack_reader *reader, int64_t global_tid)
{
    if (reader->threads.count && reader->last_tid == global_tid)
        return reader->threads.at[reader->threads.id];
    uint32_t *thread = map_at(&reader->threads, &global_tid, sizeof global_tid, NONE);
    if (*thread == NONE)
        *thread =
            stacks_add_thread(reader->stacks, low_id(process_key(global_tid)), low_id(global_tid));
    reader->last_tid = global_tid;
    return *thread;
}

static void take_string(void *context, const struct record *record)
{
    struct stack_reader *reader = context;
    int64_t id = record_integer(record, 0, ABSENT);
    uint32_t place = intern_find(&reader->strings.keys, &id, sizeof id);
    size_t size = 0;
    if (place == NONE || reader->strings.at[place] || record_is_null(record, 1))
        return;
    const char *text = record_bytes(record, 1, &size);
    reader->strings.at[place] = memory_text_part(text, MIN(size, (size_t)LONGEST_NAME));
}

/* A process that was started through env keeps that name in the table. */
static void name_processes(struct stack_reader *reader)
{
    struct database *database = &reader->export->database;
    struct call_stacks *stacks = reader->stacks;
    MAP(uint32_t) names = {0};
    vec_each (thread, &stacks->threads)
        (void)map_at(&names, &thread->pid, sizeof thread->pid, 0);
    sqlite3_stmt *row = database_select(database, "PROCESSES", "globalPid name");
    while (database_step(database, row)) {
        uint32_t pid = low_id(process_key(database_integer(row, 0, ABSENT)));
        uint32_t found = intern_find(&names.keys, &pid, sizeof pid);
        if (found < names.count && strcmp(file_name(database_text(row, 1)), "env") != 0)
            names.at[found] = intern_text(&stacks->names, file_name(database_text(row, 1)));
    }
    vec_each (thread, &stacks->threads)
        thread->process_name = *map_at(&names, &thread->pid, sizeof thread->pid, 0);
    map_free(&names);
}

bool stack_reader_fetch(struct stack_reader *reader, struct error *error)
{
    struct database *database = &reader->export->database;
    vec_keyed named = {0}; /* a thread, and the place of its name */
    sqlite3_stmt *row = database_select(database, "ThreadNames", "globalTid nameId");
    while (database_step(database, row)) {
        int64_t global_tid = database_integer(row, 0, ABSENT);
        uint32_t found = intern_find(&reader->threads.keys, &global_tid, sizeof global_tid);
        if (found != NONE)
            vec_push(&named,
                     (struct keyed){reader->threads.at[found],
                                    stack_reader_want(reader, database_integer(row, 1, ABSENT))});
    }
    bool is_read = stack_reader_scan(
        reader, (struct table_scan){"StringIds", "id! value!", take_string, reader, 0, 1}, error);
    vec_each (each, &named) {
        const char *name = reader->strings.at[each->item];
        if (name && !thread_name_is_stale(name))
            reader->stacks->threads.at[each->key].name = intern_text(&reader->stacks->names, name);
    }
    vec_free(&named);
    name_processes(reader);
    return is_read && database_check(database, error);
}

bool nsys_read_stacks(struct call_stacks *stacks, const struct profile *profile,
                      enum stack_source source, const struct load_options *options,
                      struct error *error)
{
    static bool (*const readers[STACK_SOURCES])(struct stack_reader *, struct error *) = {
        [STACKS_NATIVE] = read_native_samples,
        [STACKS_PYTHON] = read_python_samples,
        [STACKS_OF_CALLS] = read_backtraces};
    struct stack_reader reader = {stacks, options,
                                  .export = export_open(profile->path, options, error)};
    if (!reader.export)
        return false;
    const char *converted = reader.export->conversion.export;
    progress_begin(options->progress, "reading call stacks", 0);
    bool is_read =
        page_file_open(&reader.file, converted ? converted : profile->path, profile->path, error) &&
        readers[source](&reader, error) &&
        (reader.export->database.has_writer ||
         identity_check(&profile->identity, profile->path, error));
    vec_each (text, &reader.strings)
        free(*text);
    map_free(&reader.strings);
    map_free(&reader.threads);
    page_file_close(&reader.file);
    export_close(reader.export);
    return is_read;
}

/* By its first and last rowid, which costs two probes however large the table is. */
static int64_t rows_of(struct loader *loader, const char *name)
{
    struct table table;
    if (!database_has_table(&loader->database, name))
        return 0;
    table_open(&table, &loader->database, &loader->file, name, "-", false);
    int64_t rows =
        table.has_bounds ? table.most_rows : database_count_rows(&loader->database, name);
    table_free(&table);
    return rows;
}

static bool has_text(const struct loader *loader, const char *text)
{
    return intern_find(&loader->texts, text, strlen(text)) != NONE;
}

void note_stack_sources(struct loader *loader)
{
    int64_t *rows = loader->profile->facts.stack_rows;
    if (rows_of(loader, SAMPLE_TABLE))
        rows[STACKS_NATIVE] =
            number_add(rows_of(loader, SAMPLE_TABLE), rows_of(loader, SAMPLE_CHAIN_TABLE));
    if (has_text(loader, PYTHON_SAMPLE_DOMAIN) || has_text(loader, OLD_PYTHON_SAMPLE_DOMAIN))
        rows[STACKS_PYTHON] = rows_of(loader, "NVTX_EVENTS");
    rows[STACKS_OF_CALLS] =
        number_add(rows_of(loader, CUDA_CHAIN_TABLE), rows_of(loader, OS_CHAIN_TABLE));
}
