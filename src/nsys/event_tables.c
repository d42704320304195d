/* The export's event tables, and what a row of CUDA's adds to a batch. This runs for every row. */
#include "row.h"

#define GPU_COLUMNS "start! end! deviceId! contextId streamId! correlationId globalPid "
enum { DEVICE = END + 1, CONTEXT, STREAM, CORRELATION, PROCESS, GPU_DETAILS };

static union side cuda_side(struct batch *batch, sqlite3_value *correlation)
{
    int64_t id = integer(correlation);
    batch->odd[ODD_CORRELATION] += id != ABSENT && (id < 0 || id >= NONE);
    /* CUPTI's ids start at 1. */
    return (union side){.cuda = {id > 0 && id < NONE ? (uint32_t)id : NONE, NONE}};
}

static uint32_t class_of_values(struct batch *batch, sqlite3_value **values, size_t count)
{
    int64_t key[KERNEL_VALUES];
    for (size_t i = 0; i < count; i++)
        key[i] = integer(values[i]);
    return intern(&batch->class_keys, key, count * sizeof *key);
}

/*
 * CUPTI gives 0 for both times where it could not measure them. An export has that as 0, or as a
 * time before the capture if it was moved to the capture's clock like any other.
 */
static bool read_cuda_span(struct batch *batch, sqlite3_value **values, struct row *row)
{
    if (!read_span(batch, values[START], values[END], row))
        return false;
    if (row->length || row->start_ns > 0)
        return true;
    batch->odd[ODD_NO_TIME]++;
    return false;
}

static uint32_t site_of(const struct batch *batch, int64_t process, sqlite3_value *node_id)
{
    const struct graph_nodes *nodes = &batch->references->nodes;
    int64_t id = sqlite3_value_int64(node_id);
    uint32_t node = id ? graph_nodes_find(nodes, process, id) : NONE;
    return node == NONE ? NONE : nodes->all.at[node].site;
}

static void take_work(struct batch *batch, sqlite3_value **values)
{
    static const size_t details[] = {[EVENT_KERNEL] = KERNEL_VALUES,
                                     [EVENT_COPY] = MEMORY_VALUES,
                                     [EVENT_MEMSET] = MEMORY_VALUES,
                                     [EVENT_GRAPH] = GRAPH_VALUES};
    struct source_key key = {ROLE_WORK, process_key(integer(values[PROCESS])),
                             integer(values[DEVICE]), integer(values[CONTEXT]),
                             integer(values[STREAM])};
    struct row row;
    batch->counts[batch->table->kind]++;
    if (key.device == ABSENT || key.stream == ABSENT) {
        batch->odd[ODD_NO_STREAM]++;
    } else if (read_cuda_span(batch, values, &row)) {
        row.side = cuda_side(batch, values[CORRELATION]);
        if (!is_wanted(batch, &key, &row, false))
            return;
        size_t count = details[batch->table->kind];
        row.item = class_of_values(batch, values + GPU_DETAILS, count);
        if (batch_reads_nodes(batch))
            row.side.cuda.link = site_of(batch, key.owner, values[GPU_DETAILS + count]);
        add_row(batch, &key, &row);
    }
}

#define CALL_COLUMNS "start! end! globalTid correlationId nameId eventClass returnValue"
enum { CALL_THREAD = 2, CALL_CORRELATION, CALL_DETAILS };

static void take_call(struct batch *batch, sqlite3_value **values)
{
    struct row row;
    batch->counts[EVENT_CALL]++;
    if (read_cuda_span(batch, values, &row)) {
        row.side = cuda_side(batch, values[CALL_CORRELATION]);
        struct source_key key = {.role = ROLE_CALLS, .owner = integer(values[CALL_THREAD])};
        if (!is_wanted(batch, &key, &row, false) &&
            !part_keeps_name(batch->part, integer(values[CALL_DETAILS + CALL_NAME])))
            return;
        row.item = class_of_values(batch, values + CALL_DETAILS, CALL_VALUES);
        add_row(batch, &key, &row);
    }
}

/* An event of the background has a call's columns, with no correlation id. */
static void take_background(struct batch *batch, sqlite3_value **values)
{
    struct row row = {.side.cuda = {NONE, NONE}};
    struct source_key key = {.role = event_kinds[batch->table->kind].role,
                             .owner = integer(values[CALL_THREAD])};
    bool is_instant = sqlite3_value_type(values[END]) == SQLITE_NULL;
    batch->counts[batch->table->kind]++;
    if (key.owner == ABSENT ||
        !read_span(batch, values[START], values[is_instant ? START : END], &row) ||
        !is_wanted(batch, &key, &row, false))
        return;
    row.item = class_of_values(batch, values + CALL_DETAILS, CALL_VALUES);
    add_row(batch, &key, &row);
}

#define BACKGROUND .columns = "start end globalTid - nameId|textId - size", .take = take_background

/* Usually the largest first, so that threads finish together. "-" is a column that none has. */
const struct event_table event_tables[] = {
    {"NVTX_EVENTS", EVENT_RANGE, NVTX_COLUMNS, take_nvtx, NVTX_MORE_COLUMNS, take_more_nvtx},
    {"CUPTI_ACTIVITY_KIND_KERNEL", EVENT_KERNEL,
     GPU_COLUMNS "demangledName|name shortName gridX gridY gridZ blockX blockY blockZ "
                 "registersPerThread staticSharedMemory dynamicSharedMemory localMemoryPerThread",
     take_work, NULL, NULL},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", EVENT_CALL, CALL_COLUMNS, take_call, NULL, NULL},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", EVENT_COPY, GPU_COLUMNS "bytes copyKind srcKind dstKind -",
     take_work, NULL, NULL},
    {"CUPTI_ACTIVITY_KIND_MEMSET", EVENT_MEMSET, GPU_COLUMNS "bytes - - memKind value", take_work,
     NULL, NULL},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", EVENT_GRAPH, GPU_COLUMNS "graphId", take_work, NULL, NULL},
    {"OSRT_API", EVENT_OS, BACKGROUND},
    {"MPI_P2P_EVENTS", EVENT_MPI, BACKGROUND},
    {"MPI_COLLECTIVES_EVENTS", EVENT_MPI, BACKGROUND},
    {"MPI_START_WAIT_EVENTS", EVENT_MPI, BACKGROUND},
    {"MPI_OTHER_EVENTS", EVENT_MPI, BACKGROUND},
    {"PROFILER_OVERHEAD", EVENT_OVERHEAD, BACKGROUND},
    {"CUPTI_ACTIVITY_KIND_OVERHEAD", EVENT_OVERHEAD, BACKGROUND},
};

const size_t event_table_count = LENGTH(event_tables);
