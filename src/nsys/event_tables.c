/* The export's event tables, and what a row of CUDA's adds to a batch. This runs for every row. */
#include "row.h"

#define GPU_COLUMNS "start! end! deviceId! contextId streamId! correlationId globalPid graphNodeId "
enum { DEVICE = END + 1, CONTEXT, STREAM, CORRELATION, PROCESS, NODE, GPU_DETAILS };

_Static_assert(GPU_DETAILS + KERNEL_VALUES <= MOST_FIELDS, "a record holds a kernel's columns");

ROW_INLINE uint32_t read_correlation(struct batch *batch, const struct record *record,
                                     size_t column)
{
    int64_t id = integer(record, column);
    batch->odd[ODD_CORRELATION] += id != ABSENT && (id < 0 || id >= NONE);
    /* CUPTI's ids start at 1. */
    return id > 0 && id < NONE ? (uint32_t)id : NONE;
}

ROW_INLINE uint32_t class_of_values(struct batch *batch, const struct record *record, size_t first,
                                    size_t count)
{
    int64_t key[KERNEL_VALUES];
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        key[i] = integer(record, first + i);
        hash = (hash << 7 | hash >> 57) + (uint64_t)key[i];
    }
    uint32_t *recent = &batch->recent_classes[hash * HASH_MIXER >> (64 - RECENT_CLASS_BITS)];
    if (!*recent ||
        memcmp(intern_key(&batch->class_keys, *recent - 1), key, count * sizeof *key) != 0)
        *recent = intern(&batch->class_keys, key, count * sizeof *key) + 1;
    return *recent - 1;
}

/*
 * CUPTI gives 0 for both times where it could not measure them. An export has that as 0, or as a
 * time before the capture if it was moved to the capture's clock like any other.
 */
ROW_INLINE bool read_cuda_span(struct batch *batch, const struct record *record, struct span *span)
{
    if (!read_span(batch, record, END, span))
        return false;
    if (span->end_ns > span->start_ns || span->start_ns > 0)
        return true;
    batch->odd[ODD_NO_TIME]++;
    return false;
}

static uint32_t site_of(const struct batch *batch, int64_t process, const struct record *record)
{
    const struct graph_nodes *nodes = &batch->references->nodes;
    if (!nodes->sites || batch->table->kind == EVENT_GRAPH)
        return NONE;
    int64_t id = record_integer(record, NODE, 0);
    uint32_t node = id ? graph_nodes_find(nodes, process, id) : NONE;
    return node == NONE ? NONE : nodes->all.at[node].site;
}

/* The string id that names a kernel. ABSENT for other work. */
static int64_t kernel_name(const struct batch *batch, const struct record *record)
{
    if (batch->table->kind != EVENT_KERNEL)
        return ABSENT;
    int64_t id = integer(record, GPU_DETAILS + KERNEL_DEMANGLED);
    return id != ABSENT ? id : integer(record, GPU_DETAILS + KERNEL_SHORT);
}

static void take_work(void *context, const struct record *record)
{
    static const size_t details[] = {[EVENT_KERNEL] = KERNEL_VALUES,
                                     [EVENT_COPY] = MEMORY_VALUES,
                                     [EVENT_MEMSET] = MEMORY_VALUES,
                                     [EVENT_GRAPH] = GRAPH_VALUES};
    struct batch *batch = context;
    struct source_key key = {ROLE_WORK, process_key(integer(record, PROCESS)),
                             integer(record, DEVICE), integer(record, CONTEXT),
                             integer(record, STREAM)};
    struct span span;
    batch->counts[batch->table->kind]++;
    if (key.device == ABSENT || key.stream == ABSENT) {
        batch->odd[ODD_NO_STREAM]++;
        return;
    }
    if (!read_cuda_span(batch, record, &span))
        return;
    uint32_t correlation = read_correlation(batch, record, CORRELATION);
    if (batch->survey)
        survey_add(batch->survey, &key, span, correlation, kernel_name(batch, record));
    else if (is_wanted(batch, &key, span, correlation, false))
        add_row(batch, &key, span,
                class_of_values(batch, record, GPU_DETAILS, details[batch->table->kind]),
                (union side){.cuda = {correlation, site_of(batch, key.owner, record)}});
}

#define CALL_COLUMNS "start! end! globalTid correlationId nameId eventClass returnValue"
enum { CALL_THREAD = 2, CALL_CORRELATION, CALL_DETAILS };

static void take_call(void *context, const struct record *record)
{
    struct batch *batch = context;
    struct span span;
    batch->counts[EVENT_CALL]++;
    if (!read_cuda_span(batch, record, &span))
        return;
    uint32_t correlation = read_correlation(batch, record, CALL_CORRELATION);
    struct source_key key = {.role = ROLE_CALLS, .owner = integer(record, CALL_THREAD)};
    if (is_wanted(batch, &key, span, correlation, false) ||
        part_keeps_name(batch->part, integer(record, CALL_DETAILS + CALL_NAME)))
        add_row(batch, &key, span, class_of_values(batch, record, CALL_DETAILS, CALL_VALUES),
                (union side){.cuda = {correlation, NONE}});
}

/* An event of the background has a call's columns, with no correlation id. */
static void take_background(void *context, const struct record *record)
{
    struct batch *batch = context;
    struct source_key key = {.role = event_kinds[batch->table->kind].role,
                             .owner = integer(record, CALL_THREAD)};
    struct span span;
    batch->counts[batch->table->kind]++;
    if (key.owner != ABSENT &&
        read_span(batch, record, record_is_null(record, END) ? START : END, &span) &&
        is_wanted(batch, &key, span, NONE, false))
        add_row(batch, &key, span, class_of_values(batch, record, CALL_DETAILS, BACKGROUND_VALUES),
                (union side){.cuda = {NONE, NONE}});
}

#define BACKGROUND                                                            \
    .columns = "start end globalTid - nameId|textId commUid size remoteRank", \
    .take = take_background

/* Usually the largest first, so that threads finish together. "-" is a column that none has. */
const struct event_table event_tables[] = {
    {"NVTX_EVENTS", EVENT_RANGE, NVTX_COLUMNS, take_nvtx},
    {"CUPTI_ACTIVITY_KIND_KERNEL", EVENT_KERNEL,
     GPU_COLUMNS "demangledName|name shortName gridX gridY gridZ blockX blockY blockZ "
                 "registersPerThread staticSharedMemory dynamicSharedMemory localMemoryPerThread",
     take_work},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", EVENT_CALL, CALL_COLUMNS, take_call},
    {"CUPTI_ACTIVITY_KIND_MEMCPY", EVENT_COPY, GPU_COLUMNS "bytes copyKind srcKind dstKind -",
     take_work},
    {"CUPTI_ACTIVITY_KIND_MEMSET", EVENT_MEMSET, GPU_COLUMNS "bytes - - memKind value", take_work},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", EVENT_GRAPH, GPU_COLUMNS "graphId", take_work},
    {"OSRT_API", EVENT_OS, BACKGROUND},
    {"MPI_P2P_EVENTS", EVENT_MPI, BACKGROUND},
    {"MPI_COLLECTIVES_EVENTS", EVENT_MPI, BACKGROUND},
    {"MPI_START_WAIT_EVENTS", EVENT_MPI, BACKGROUND},
    {"MPI_OTHER_EVENTS", EVENT_MPI, BACKGROUND},
    {"PROFILER_OVERHEAD", EVENT_OVERHEAD, BACKGROUND},
    {"CUPTI_ACTIVITY_KIND_OVERHEAD", EVENT_OVERHEAD, BACKGROUND},
};

const size_t event_table_count = LENGTH(event_tables);
