/* The export's event tables, and what one row of each adds to a batch. This runs for every row. */
#include <math.h>

#include "part.h"
#include "trace/names.h"

#define GPU_COLUMNS "start! end! deviceId! contextId streamId! correlationId globalPid "
enum { START, END, DEVICE, CONTEXT, STREAM, CORRELATION, PROCESS, GPU_DETAILS };

static int64_t integer(sqlite3_value *value)
{
    int64_t number = sqlite3_value_int64(value);
    return number || sqlite3_value_type(value) != SQLITE_NULL ? number : ABSENT;
}

static uint32_t small_integer(sqlite3_value *value)
{
    int64_t number = integer(value);
    return number == ABSENT ? NONE : (uint32_t)number;
}

static bool read_time(sqlite3_value *value, int64_t *time_ns)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_TEXT)
        type = sqlite3_value_numeric_type(value);
    *time_ns = sqlite3_value_int64(value);
    return (type == SQLITE_INTEGER || type == SQLITE_FLOAT) && *time_ns >= -TIME_LIMIT_NS &&
           *time_ns <= TIME_LIMIT_NS;
}

static bool read_span(struct batch *batch, sqlite3_value *start, sqlite3_value *end,
                      struct row *row)
{
    int64_t end_ns = 0;
    if (!read_time(start, &row->start_ns) || !read_time(end, &end_ns)) {
        batch->odd[ODD_NO_TIME]++;
        return false;
    }
    if (end_ns < row->start_ns) {
        batch->odd[ODD_BACKWARDS]++;
        return false;
    }
    row->length = length_pack(&batch->long_ns, end_ns - row->start_ns);
    batch->latest_ns = MAX(batch->latest_ns, end_ns);
    return true;
}

static union side cuda_side(struct batch *batch, sqlite3_value *correlation)
{
    int64_t id = integer(correlation);
    batch->odd[ODD_CORRELATION] += id != ABSENT && (id < 0 || id >= NONE);
    /* CUPTI's ids start at 1. */
    return (union side){.cuda = {id > 0 && id < NONE ? (uint32_t)id : NONE, NONE}};
}

/* Sees every row, so that a part knows the extent of the whole. */
static bool is_wanted(struct batch *batch, const struct source_key *key, const struct row *row,
                      bool is_open)
{
    if (!batch->part)
        return true;
    struct span span = {row->start_ns, row->start_ns + length_unpack(&batch->long_ns, row->length)};
    batch->earliest_ns = MIN(batch->earliest_ns, span.start_ns);
    span.end_ns = is_open ? TIME_LIMIT_NS : span.end_ns;
    return part_keeps(batch->part, key, span, row->side.cuda.correlation);
}

static inline bool same_source(const struct source_key *a, const struct source_key *b)
{
    return a->owner == b->owner && a->role == b->role && a->stream == b->stream &&
           a->device == b->device && a->context == b->context;
}

static inline void add_row(struct batch *batch, const struct source_key *key, const struct row *row)
{
    batch->kept++;
    size_t slot = ((uint64_t)key->owner ^ (uint64_t)key->stream * 3) % LENGTH(batch->recent);
    if (!batch->recent[slot].id_plus_one || !same_source(&batch->recent[slot].key, key)) {
        uint32_t id = intern(&batch->source_keys, key, sizeof *key);
        if (id == batch->rows.count)
            vec_push(&batch->rows, (vec_rows){0});
        batch->recent[slot].key = *key;
        batch->recent[slot].id_plus_one = id + 1;
    }
    vec_rows *rows = &batch->rows.at[batch->recent[slot].id_plus_one - 1];
    vec_push(rows, *row);
}

static uint32_t label_of_values(struct batch *batch, sqlite3_value **values, size_t count)
{
    int64_t key[KERNEL_VALUES];
    for (size_t i = 0; i < count; i++)
        key[i] = integer(values[i]);
    return intern(&batch->label_keys, key, count * sizeof *key);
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
    } else if (read_span(batch, values[START], values[END], &row)) {
        row.side = cuda_side(batch, values[CORRELATION]);
        if (!is_wanted(batch, &key, &row, false))
            return;
        row.item = label_of_values(batch, values + GPU_DETAILS, details[batch->table->kind]);
        add_row(batch, &key, &row);
    }
}

static void add_thread_row(struct batch *batch, const struct source_key *key, const struct row *row)
{
    batch->odd[ODD_NO_THREAD] += key->owner == ABSENT;
    add_row(batch, key, row);
}

#define CALL_COLUMNS "start! end! globalTid correlationId nameId eventClass returnValue"
enum { CALL_THREAD = 2, CALL_CORRELATION, CALL_DETAILS };

static void take_call(struct batch *batch, sqlite3_value **values)
{
    struct row row;
    batch->counts[EVENT_CALL]++;
    if (read_span(batch, values[START], values[END], &row)) {
        row.side = cuda_side(batch, values[CALL_CORRELATION]);
        struct source_key key = {.role = ROLE_CALLS, .owner = integer(values[CALL_THREAD])};
        if (!is_wanted(batch, &key, &row, false))
            return;
        row.item = label_of_values(batch, values + CALL_DETAILS, CALL_VALUES);
        add_thread_row(batch, &key, &row);
    }
}

#define NVTX_COLUMNS                                                                            \
    "start! end! eventType! globalTid text textId domainId category color endGlobalTid "        \
    "uint64Value uint32Value int64Value int32Value doubleValue floatValue jsonText jsonTextId " \
    "binaryData"
enum {
    NVTX_TYPE = 2,
    NVTX_THREAD,
    NVTX_TEXT,
    NVTX_TEXT_ID,
    NVTX_DOMAIN,
    NVTX_CATEGORY,
    NVTX_COLOUR,
    NVTX_END_THREAD,
    NVTX_UINT64,
    NVTX_UINT32,
    NVTX_INT64,
    NVTX_INT32,
    NVTX_DOUBLE,
    NVTX_FLOAT,
    NVTX_JSON,
    NVTX_JSON_ID,
    NVTX_BINARY,
    NVTX_VALUES,
};

/* The types from 64 to 71 are the same things, imported from an NVTXT file. */
enum nvtx_type {
    TYPE_CATEGORY = 33,
    TYPE_MARK = 34,
    TYPE_THREAD_NAME = 39,
    TYPE_PUSH_POP = 59,
    TYPE_START_END = 60,
    TYPE_TEXT_CATEGORY = 64,
    TYPE_TEXT_MARK = 65,
    TYPE_TEXT_PUSH_POP = 70,
    TYPE_TEXT_START_END = 71,
    TYPE_DOMAIN = 75,
};

static const char *read_text(sqlite3_value *value, size_t *length)
{
    /* As a blob, since asking for text would copy it to add a NUL. */
    const char *text = sqlite3_value_blob(value);
    *length = text ? strnlen(text, (size_t)MIN(sqlite3_value_bytes(value), LONGEST_NAME)) : 0;
    return text ? text : "";
}

static uint32_t domain_of(sqlite3_value **values)
{
    return (uint32_t)sqlite3_value_int64(values[NVTX_DOMAIN]);
}

static void take_naming(struct batch *batch, enum naming_kind kind, sqlite3_value **values)
{
    size_t length = 0;
    const char *text = read_text(values[NVTX_TEXT], &length);
    vec_push(&batch->namings,
             (struct naming){kind, integer(values[NVTX_THREAD]), domain_of(values),
                             small_integer(values[NVTX_CATEGORY]), integer(values[NVTX_TEXT_ID]),
                             memory_text_part(text, length)});
}

static void read_payload(sqlite3_value **values, struct nvtx_key *key, union side *side)
{
    int column = NVTX_UINT64;
    while (column < NVTX_VALUES && sqlite3_value_type(values[column]) == SQLITE_NULL)
        column++;
    if (column <= NVTX_INT32) {
        key->payload_kind = column <= NVTX_UINT32 ? PAYLOAD_UNSIGNED : PAYLOAD_SIGNED;
        side->integer = sqlite3_value_int64(values[column]);
    } else if (column <= NVTX_FLOAT) {
        key->payload_kind = PAYLOAD_REAL;
        side->real = sqlite3_value_double(values[column]);
    } else if (column <= NVTX_JSON_ID) {
        key->payload_kind = PAYLOAD_TEXT;
        key->json_id = integer(values[NVTX_JSON_ID]);
    } else if (column == NVTX_BINARY) {
        key->payload_kind = PAYLOAD_BINARY;
        side->integer = sqlite3_value_bytes(values[column]);
    }
}

static uint32_t nvtx_label(struct batch *batch, sqlite3_value **values, struct nvtx_key *key,
                           union side *side)
{
    size_t length = 0;
    const char *text = read_text(values[NVTX_TEXT], &length);
    struct counters counters = {0};
    /* The counters are kept where a payload would be, so a range with both keeps them in its name.
     */
    if (key->payload_kind == PAYLOAD_NONE && key->text_id == ABSENT) {
        counters = name_find_counters(text, length);
        *side = (union side){.counters = {counters.seq, counters.op_id}};
    }
    key->flags |= counters.flags;
    key->counters_at = counters.at;

    batch->key.count = 0;
    buffer_add_bytes(&batch->key, (const char *)key, sizeof *key);
    buffer_add_bytes(&batch->key, text, counters.at);
    buffer_add_bytes(&batch->key, text + counters.end, length - counters.end);
    if (key->payload_kind == PAYLOAD_TEXT) {
        text = read_text(values[NVTX_JSON], &length);
        buffer_add_bytes(&batch->key, "", 1);
        buffer_add_bytes(&batch->key, text, length);
    }
    return intern(&batch->label_keys, batch->key.at, batch->key.count);
}

static void take_annotation(struct batch *batch, enum event_kind kind, uint16_t flags,
                            sqlite3_value **values)
{
    bool has_end = kind == EVENT_RANGE && sqlite3_value_type(values[END]) != SQLITE_NULL;
    struct row row = {0};
    batch->counts[kind]++;
    if (!read_span(batch, values[START], values[has_end ? END : START], &row))
        return;

    int64_t thread = integer(values[NVTX_THREAD]);
    struct source_key source = {.role = kind == EVENT_RANGE ? ROLE_RANGES : ROLE_MARKS,
                                .owner = thread};
    if (!is_wanted(batch, &source, &row, kind == EVENT_RANGE && !has_end))
        return;
    int64_t end_thread = integer(values[NVTX_END_THREAD]);
    int64_t colour = integer(values[NVTX_COLOUR]);
    bool crosses = end_thread != ABSENT && end_thread != thread;
    struct nvtx_key key = {
        .text_id = integer(values[NVTX_TEXT_ID]),
        .json_id = ABSENT,
        .process = process_key(thread),
        .domain = domain_of(values),
        .category = small_integer(values[NVTX_CATEGORY]),
        .colour =
            (uint32_t)(colour & 0xFFFFFF), /* the alpha above it is often 0, and means nothing */
        .end_tid = crosses ? (uint32_t)(end_thread & ID_MASK) : NONE,
        .kind = (uint8_t)kind,
        .flags = (uint16_t)(flags | (crosses ? LABEL_CROSS_THREAD : 0) |
                            (colour != ABSENT ? LABEL_HAS_COLOUR : 0) |
                            (kind == EVENT_RANGE && !has_end ? LABEL_UNCLOSED : 0)),
    };
    read_payload(values, &key, &row.side);
    row.item = nvtx_label(batch, values, &key, &row.side);
    add_thread_row(batch, &source, &row);
}

static void take_nvtx(struct batch *batch, sqlite3_value **values)
{
    switch (sqlite3_value_int64(values[NVTX_TYPE])) {
    case TYPE_PUSH_POP:
    case TYPE_TEXT_PUSH_POP:
        take_annotation(batch, EVENT_RANGE, 0, values);
        break;
    case TYPE_START_END:
    case TYPE_TEXT_START_END:
        take_annotation(batch, EVENT_RANGE, LABEL_START_END, values);
        break;
    case TYPE_MARK:
    case TYPE_TEXT_MARK:
        take_annotation(batch, EVENT_MARK, 0, values);
        break;
    case TYPE_CATEGORY:
    case TYPE_TEXT_CATEGORY:
        take_naming(batch, NAMES_CATEGORY, values);
        break;
    case TYPE_THREAD_NAME:
        take_naming(batch, NAMES_THREAD, values);
        break;
    case TYPE_DOMAIN:
        take_naming(batch, NAMES_DOMAIN, values);
        break;
    default:
        break;
    }
}

/* Usually the largest first, so that threads finish together. "-" is a column that none has. */
const struct event_table event_tables[EVENT_TABLES] = {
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
};
