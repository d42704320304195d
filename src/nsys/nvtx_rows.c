/*
 * What one row of NVTX_EVENTS adds to a batch. Fourteen of its columns are attributes that few
 * ranges have, and fetching them is most of the cost of a row; so they come in a second step. In a
 * large table that step is left out for PyTorch's operator ranges, known by their counters: PyTorch
 * makes them with nvtxRangePushA(), which takes a name and nothing else.
 */
#include "nsys/nvtx_types.h"
#include "row.h"
#include "trace/names.h"

enum { TYPE = END + 1, THREAD, TEXT };
enum {
    DOMAIN,
    TEXT_ID,
    CATEGORY,
    COLOUR,
    END_THREAD,
    UINT64,
    UINT32,
    INT64,
    INT32,
    DOUBLE,
    FLOAT,
    JSON,
    JSON_ID,
    BINARY,
    MORE_VALUES
};

static uint32_t small_integer(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL ? NONE : (uint32_t)sqlite3_value_int64(value);
}

static int64_t rare_integer(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL ? ABSENT : sqlite3_value_int64(value);
}

static const char *read_text(sqlite3_value *value, size_t *length)
{
    /* As a blob, since asking for text would copy it to add a NUL. */
    const char *text = sqlite3_value_blob(value);
    int bytes = text ? sqlite3_value_bytes(value) : 0;
    *length = (size_t)MIN(bytes, LONGEST_NAME);
    return text ? text : "";
}

/* The key is laid out as batch.h says, in the batch's buffer. */
static struct nvtx_key *begin_key(struct batch *batch, const char *text, size_t length,
                                  struct counters counters)
{
    size_t kept = length - (counters.end - counters.at);
    vec_resize(&batch->key, sizeof(struct nvtx_key) + kept);
    char *name = batch->key.at + sizeof(struct nvtx_key);
    memcpy(name, text, counters.at);
    if (counters.end < length)
        memcpy(name + counters.at, text + counters.end, length - counters.end);
    return (struct nvtx_key *)(void *)batch->key.at;
}

static void finish_row(struct batch *batch)
{
    batch->pending.row.item = intern(&batch->class_keys, batch->key.at, batch->key.count);
    add_row(batch, &batch->pending.source, &batch->pending.row);
}

/* For a name that ends in its counters. */
static struct known_operator *operator_slot(struct batch *batch, const char *text,
                                            struct counters counters)
{
    uint64_t head = 0;
    uint64_t tail = 0;
    memcpy(&head, text, sizeof head); /* the counters alone are longer than this */
    memcpy(&tail, text + counters.at - MIN(counters.at, sizeof tail), sizeof tail);
    uint64_t hash = (head * 31 + tail + counters.at + ((uint64_t)counters.flags << 40)) *
                    UINT64_C(0x9E3779B97F4A7C15);
    return &batch->operators[(hash >> 32) % LENGTH(batch->operators)];
}

static bool is_operator(const struct batch *batch, const struct known_operator *known,
                        const char *text, struct counters counters)
{
    uint32_t id = known->id_plus_one - 1;
    return known->id_plus_one && known->flags == counters.flags &&
           intern_size(&batch->class_keys, id) == sizeof(struct nvtx_key) + counters.at &&
           !memcmp(intern_key(&batch->class_keys, id) + sizeof(struct nvtx_key), text, counters.at);
}

static void take_annotation(struct batch *batch, enum event_kind kind, uint16_t flags,
                            sqlite3_value **values)
{
    struct pending *pending = &batch->pending;
    bool is_open = kind == EVENT_RANGE && sqlite3_value_type(values[END]) == SQLITE_NULL;
    batch->counts[kind]++;
    pending->source = (struct source_key){.role = kind == EVENT_RANGE ? ROLE_RANGES : ROLE_MARKS,
                                          .owner = integer(values[THREAD])};
    if (!read_span(batch, values[START], values[kind == EVENT_RANGE && !is_open ? END : START],
                   &pending->row) ||
        !is_wanted(batch, &pending->source, &pending->row, is_open))
        return;

    size_t length = 0;
    const char *text = read_text(values[TEXT], &length);
    struct counters counters = name_find_counters(text, length);
    pending->row.side = (union side){.counters = {counters.seq, counters.op_id}};
    bool is_plain = batch->is_large && counters.flags && kind == EVENT_RANGE && !flags && !is_open;
    struct known_operator *known =
        is_plain && counters.end == length ? operator_slot(batch, text, counters) : NULL;
    if (known && is_operator(batch, known, text, counters)) {
        pending->row.item = known->id_plus_one - 1;
        add_row(batch, &pending->source, &pending->row);
        return;
    }
    *begin_key(batch, text, length, counters) = (struct nvtx_key){
        .text_id = ABSENT,
        .json_id = ABSENT,
        .process = is_plain ? ABSENT : process_key(pending->source.owner),
        .category = NONE,
        .end_tid = NONE,
        .counters_at = counters.at,
        .flags = (uint16_t)(flags | counters.flags | (is_open ? CLASS_UNCLOSED : 0U)),
        .kind = (uint8_t)kind,
    };
    pending->is_naming = false;
    pending->wants_more = !is_plain;
    if (is_plain)
        finish_row(batch);
    if (known)
        *known = (struct known_operator){pending->row.item + 1, counters.flags};
}

static void take_naming(struct batch *batch, enum naming_kind kind, sqlite3_value **values)
{
    size_t length = 0;
    const char *text = read_text(values[TEXT], &length);
    vec_push(&batch->namings, (struct naming){.kind = kind,
                                              .global_tid = integer(values[THREAD]),
                                              .text = memory_text_part(text, length)});
    batch->pending.is_naming = batch->pending.wants_more = true;
}

void take_nvtx(struct batch *batch, sqlite3_value **values)
{
    switch (sqlite3_value_int64(values[TYPE])) {
    case TYPE_PUSH_POP:
    case TYPE_TEXT_PUSH_POP:
        take_annotation(batch, EVENT_RANGE, 0, values);
        break;
    case TYPE_START_END:
    case TYPE_TEXT_START_END:
        take_annotation(batch, EVENT_RANGE, CLASS_START_END, values);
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

/* A binary payload starts with four 64-bit numbers: its domain, schema, size and offset. */
static int64_t message_size(const struct batch *batch, sqlite3_value *payload)
{
    const char *bytes = sqlite3_value_blob(payload);
    int64_t room = sqlite3_value_bytes(payload) - (int64_t)sizeof(int64_t);
    int64_t head[4];
    int64_t size = -1;
    if (room < (int64_t)sizeof head)
        return size;
    memcpy(head, bytes, sizeof head);
    vec_each (layout, &batch->references->layouts)
        if (layout->domain == head[0] && layout->schema == head[1] && head[3] >= 0 &&
            head[3] <= room - layout->offset)
            memcpy(&size, bytes + head[3] + layout->offset, sizeof size);
    return size;
}

static void read_payload(const struct batch *batch, sqlite3_value **values, struct nvtx_key *key,
                         union side *side)
{
    int column = UINT64;
    while (column < MORE_VALUES && sqlite3_value_type(values[column]) == SQLITE_NULL)
        column++;
    if (column <= INT32) {
        key->payload_kind = column <= UINT32 ? PAYLOAD_UNSIGNED : PAYLOAD_SIGNED;
        side->integer = sqlite3_value_int64(values[column]);
    } else if (column <= FLOAT) {
        key->payload_kind = PAYLOAD_REAL;
        side->real = sqlite3_value_double(values[column]);
    } else if (column <= JSON_ID) {
        key->payload_kind = PAYLOAD_TEXT;
        key->json_id = rare_integer(values[JSON_ID]);
    } else if (column == BINARY) {
        int64_t size = message_size(batch, values[column]);
        key->payload_kind = size < 0 ? PAYLOAD_BINARY : PAYLOAD_MESSAGE;
        side->integer = size < 0 ? sqlite3_value_bytes(values[column]) : size;
    }
}

/* Counters are kept where a payload would be, so a range with both gets them back in its name. */
static void restore_counters(struct batch *batch, struct nvtx_key *key, union side counters)
{
    struct buffer *bytes = &batch->key;
    size_t at = sizeof *key + key->counters_at;
    char *tail = memory_text_part(bytes->at + at, bytes->count - at);
    bytes->count = at;
    name_add_counters(bytes, key->flags, counters);
    buffer_add(bytes, tail);
    key->flags &= (uint16_t) ~(CLASS_HAS_SEQ | CLASS_HAS_OP_ID);
    key->counters_at = 0;
    free(tail);
}

void take_more_nvtx(struct batch *batch, sqlite3_value **values)
{
    struct pending *pending = &batch->pending;
    uint32_t domain = (uint32_t)sqlite3_value_int64(values[DOMAIN]);
    if (pending->is_naming) {
        vec_last(&batch->namings)->domain = domain;
        vec_last(&batch->namings)->text_id = rare_integer(values[TEXT_ID]);
        vec_last(&batch->namings)->category = small_integer(values[CATEGORY]);
        return;
    }
    struct nvtx_key key;
    memcpy(&key, batch->key.at, sizeof key);
    int64_t end_thread = rare_integer(values[END_THREAD]);
    int64_t colour = rare_integer(values[COLOUR]);
    union side counters = pending->row.side;
    key.domain = domain;
    key.text_id = rare_integer(values[TEXT_ID]);
    key.category = small_integer(values[CATEGORY]);
    if (colour != ABSENT) {
        key.flags |= CLASS_HAS_COLOUR;
        key.colour = (uint32_t)(colour & 0xFFFFFF); /* the alpha is often 0, and means nothing */
    }
    if (end_thread != ABSENT && end_thread != pending->source.owner) {
        key.flags |= CLASS_CROSS_THREAD;
        key.end_tid = (uint32_t)(end_thread & ID_MASK);
    }
    read_payload(batch, values, &key, &pending->row.side);
    if ((key.flags & (CLASS_HAS_SEQ | CLASS_HAS_OP_ID)) &&
        (key.payload_kind || key.text_id != ABSENT))
        restore_counters(batch, &key, counters);
    if (key.payload_kind == PAYLOAD_TEXT) {
        size_t length = 0;
        const char *text = read_text(values[JSON], &length);
        buffer_add_bytes(&batch->key, "", 1);
        buffer_add_bytes(&batch->key, text, length);
    }
    memcpy(batch->key.at, &key, sizeof key);
    finish_row(batch);
}
