/* CPU samples, and the backtraces of CUDA and OS calls. Both name chains in tables of their own. */
#include "stack_reader.h"

#define CALL_TABLE "CUPTI_ACTIVITY_KIND_RUNTIME"

/* Until the chains are resolved, a sample's or a backtrace's chain is kept beside it. */
struct native_rows {
    struct stack_reader *reader;
    vec_i64 chains;
    enum event_kind kind; /* of the calls that are being read, */
    int64_t shift;        /* and from their ids to those of their chains */
};

/* A row without cycles is a stack that was taken as its thread left a CPU, and is no sample. */
static void take_sample(void *context, const struct record *record)
{
    enum { ID, START, THREAD, CYCLES };
    struct native_rows *rows = context;
    struct call_stacks *stacks = rows->reader->stacks;
    int64_t time_ns = record_integer(record, START, ABSENT);
    if (!record_integer(record, CYCLES, 1))
        return;
    if (!is_time(time_ns)) {
        stacks->skipped++;
        return;
    }
    uint32_t thread = stack_reader_thread(rows->reader, record_integer(record, THREAD, ABSENT));
    vec_push(&rows->chains, record_integer(record, ID, ABSENT));
    vec_push(&stacks->samples, (struct sample){.time_ns = time_ns, .thread = thread & INT32_MAX});
}

bool read_native_samples(struct stack_reader *reader, struct error *error)
{
    struct call_stacks *stacks = reader->stacks;
    struct native_rows rows = {.reader = reader};
    struct chains chains = {0};
    struct table_scan scan = {
        SAMPLE_TABLE, "id start globalTid cpuCycles", take_sample, &rows, 0, 1};
    bool is_read = stack_reader_scan(reader, scan, error) &&
                   chains_read(&chains, reader, SAMPLE_CHAIN_TABLE, error) &&
                   stack_reader_fetch(reader, error);
    size_t kept = 0;
    if (is_read)
        chains_resolve(&chains, reader);
    for (size_t i = 0; is_read && i < rows.chains.count; i++) {
        stacks->samples.at[kept] = stacks->samples.at[i];
        stacks->samples.at[kept].stack = chains_stack(&chains, rows.chains.at[i]);
        kept += stacks->samples.at[kept].stack != NONE;
    }
    stacks->skipped += (int64_t)(stacks->samples.count - kept);
    stacks->samples.count = kept;
    chains_free(&chains);
    vec_free(&rows.chains);
    return is_read;
}

int64_t cuda_chain_shift(struct database *database)
{
    int64_t shift = 0;
    if (!database_has_column(database, CUDA_CHAIN_TABLE, "id") ||
        !database_has_column(database, CALL_TABLE, "callchainId"))
        return 0;
    sqlite3_stmt *row = database_query(
        database, "SELECT (SELECT min(id), max(id) FROM " CUDA_CHAIN_TABLE ") = "
                  "(SELECT min(callchainId) + 1, max(callchainId) + 1 FROM " CALL_TABLE ")");
    while (database_step(database, row))
        shift = database_integer(row, 0, 0);
    return shift;
}

static void take_call(void *context, const struct record *record)
{
    enum { CHAIN, START, END, THREAD };
    struct native_rows *rows = context;
    if (record_is_null(record, CHAIN))
        return;
    struct span span = {record_integer(record, START, ABSENT), record_integer(record, END, ABSENT)};
    if (!is_time(span.start_ns) || !is_time(span.end_ns))
        return;
    uint32_t thread = stack_reader_thread(rows->reader, record_integer(record, THREAD, ABSENT));
    vec_push(&rows->chains, number_add(record_integer(record, CHAIN, ABSENT), rows->shift));
    vec_push(&rows->reader->stacks->backtraces, (struct backtrace){span, NONE, thread, rows->kind});
}

bool read_backtraces(struct stack_reader *reader, struct error *error)
{
    static const struct {
        enum event_kind kind;
        const char *calls;
        const char *chains;
    } tables[] = {{EVENT_CALL, CALL_TABLE, CUDA_CHAIN_TABLE},
                  {EVENT_OS, "OSRT_API", OS_CHAIN_TABLE}};
    struct call_stacks *stacks = reader->stacks;
    struct native_rows rows = {.reader = reader};
    struct chains chains[LENGTH(tables)] = {0};
    bool is_read = true;
    size_t kept = 0;
    for (size_t i = 0; is_read && i < LENGTH(tables); i++) {
        struct table_scan scan = {
            tables[i].calls, "callchainId start end globalTid", take_call, &rows, 0, 1};
        rows.kind = tables[i].kind;
        rows.shift = rows.kind == EVENT_CALL ? cuda_chain_shift(&reader->export->database) : 0;
        is_read = chains_read(&chains[i], reader, tables[i].chains, error) &&
                  (!chains[i].by_id.count || stack_reader_scan(reader, scan, error));
    }
    is_read = is_read && stack_reader_fetch(reader, error);
    for (size_t i = 0; is_read && i < LENGTH(tables); i++)
        chains_resolve(&chains[i], reader);
    for (size_t i = 0; is_read && i < rows.chains.count; i++) {
        struct backtrace *each = &stacks->backtraces.at[kept];
        *each = stacks->backtraces.at[i];
        each->stack = chains_stack(&chains[each->kind != tables->kind], rows.chains.at[i]);
        kept += each->stack != NONE;
        /* A call without a backtrace may have the id 0. */
        stacks->skipped += each->stack == NONE && rows.chains.at[i];
    }
    stacks->backtraces.count = kept;
    for (size_t i = 0; i < LENGTH(tables); i++)
        chains_free(&chains[i]);
    vec_free(&rows.chains);
    return is_read;
}
