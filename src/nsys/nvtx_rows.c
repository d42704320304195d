/* What one row of NVTX_EVENTS adds to a batch. */
#include "nsys/nvtx_types.h"
#include "row.h"
#include "trace/names.h"

enum {
    TYPE = END + 1,
    THREAD,
    TEXT,
    DOMAIN,
    TEXT_ID,
    CATEGORY, /* from here on they are attributes, which few ranges have */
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
    NVTX_FIELDS
};

/* A range's or a mark's inline name. */
struct inline_name {
    const char *text;
    size_t length;
    const struct counters *counters;
};

static const char *read_text(const struct record *record, size_t column, size_t *length)
{
    const char *text = record_bytes(record, column, length);
    *length = MIN(*length, LONGEST_NAME);
    return text;
}

/*
 * Gives the size of a message, or -1. A binary payload starts with four 64-bit numbers: its domain,
 * schema, size and offset.
 */
static int64_t read_message(const struct batch *batch, const char *bytes, size_t length,
                            struct message_route *route)
{
    int64_t head[4];
    int64_t size = -1;
    if (length < sizeof head)
        return size;
    memcpy(head, bytes, sizeof head);
    vec_each (layout, &batch->references->layouts) {
        uint64_t value = 0;
        size_t width = layout->entry == ENTRY_PEER ? sizeof(int32_t) : sizeof value;
        if (layout->domain != head[0] || layout->schema != head[1] || head[3] < 0 ||
            head[3] > (int64_t)(length - width) - layout->offset)
            continue;
        memcpy(&value, bytes + head[3] + layout->offset, width);
        if (layout->entry == ENTRY_SIZE)
            size = (int64_t)value;
        else if (layout->entry == ENTRY_PEER)
            route->peer = (uint32_t)value + 1;
        else if (value)
            route->communicator = communicator_hash(value);
    }
    return size;
}

static void read_payload(const struct batch *batch, const struct record *record,
                         struct nvtx_key *key, union side *side)
{
    size_t column = UINT64;
    while (column < NVTX_FIELDS && record_is_null(record, column))
        column++;
    if (column <= INT32) {
        key->payload_kind = column <= UINT32 ? PAYLOAD_UNSIGNED : PAYLOAD_SIGNED;
        side->integer = integer(record, column);
    } else if (column <= FLOAT) {
        key->payload_kind = PAYLOAD_REAL;
        side->real = record_real(record, column);
    } else if (column <= JSON_ID) {
        key->payload_kind = PAYLOAD_TEXT;
        key->json_id = integer(record, JSON_ID);
    } else if (column == BINARY) {
        size_t length = 0;
        const char *bytes = record_bytes(record, column, &length);
        int64_t size = read_message(batch, bytes, length, &key->route);
        key->payload_kind = size < 0 ? PAYLOAD_BINARY : PAYLOAD_MESSAGE;
        side->integer = size < 0 ? (int64_t)length : size;
    }
}

static void read_attributes(const struct record *record, int64_t thread, struct nvtx_key *key)
{
    int64_t end_thread = integer(record, END_THREAD);
    int64_t colour = integer(record, COLOUR);
    key->category = (uint32_t)record_integer(record, CATEGORY, NONE);
    if (colour != ABSENT) {
        key->flags |= CLASS_HAS_COLOUR;
        key->colour = (uint32_t)(colour & 0xFFFFFF); /* the alpha is often 0, and means nothing */
    }
    if (end_thread != ABSENT && end_thread != thread) {
        key->flags |= CLASS_CROSS_THREAD;
        key->end_tid = (uint32_t)(end_thread & ID_MASK);
    }
}

/* Makes the key that batch.h lays out. A payload takes the place of the counters in `side`. */
static uint32_t class_by_key(struct batch *batch, const struct record *record, enum event_kind kind,
                             uint32_t flags, struct inline_name name, union side *side)
{
    int64_t thread = integer(record, THREAD);
    struct nvtx_key key = {.text_id = integer(record, TEXT_ID),
                           .json_id = ABSENT,
                           .process = process_key(thread),
                           .domain = (uint32_t)record_integer(record, DOMAIN, 0),
                           .end_tid = NONE,
                           .flags = (uint16_t)flags,
                           .kind = (uint8_t)kind};
    read_attributes(record, thread, &key);
    read_payload(batch, record, &key, side);
    /* A range with a payload or a registered name keeps its counters in its text. */
    struct counters counters = *name.counters;
    if (key.payload_kind || key.text_id != ABSENT)
        counters = (struct counters){0};
    key.flags |= (uint16_t)counters.flags;
    key.counters_at = counters.at;

    struct buffer *bytes = &batch->key;
    bytes->count = 0;
    buffer_add_bytes(bytes, (const char *)&key, sizeof key);
    buffer_add_bytes(bytes, name.text, counters.at);
    buffer_add_bytes(bytes, name.text + counters.end, name.length - counters.end);
    if (key.payload_kind == PAYLOAD_TEXT) {
        size_t length = 0;
        const char *json = read_text(record, JSON, &length);
        buffer_add_bytes(bytes, "", 1);
        buffer_add_bytes(bytes, json, length);
    }
    return intern(&batch->class_keys, bytes->at, bytes->count);
}

ROW_INLINE struct plain_class *plain_slot(struct batch *batch, const struct plain_class *wanted,
                                          const char *name, size_t length)
{
    uint64_t head = 0;
    uint64_t tail = 0;
    if (length >= sizeof head) {
        memcpy(&head, name, sizeof head);
        memcpy(&tail, name + length - sizeof tail, sizeof tail);
    } else {
        for (size_t i = 0; i < length; i++)
            head = head << 8 | (uint8_t)name[i];
    }
    uint64_t hash = (head + (uint64_t)wanted->process) * HASH_MIXER;
    hash = ((hash ^ hash >> 32) + tail + (uint64_t)wanted->text_id + wanted->traits) * HASH_MIXER;
    return &batch->plain_classes[hash >> (64 - PLAIN_CLASS_BITS)];
}

ROW_INLINE bool is_same_class(const struct batch *batch, const struct plain_class *known,
                              const struct plain_class *wanted, const char *name, size_t length)
{
    if (!known->id_plus_one || known->process != wanted->process ||
        known->text_id != wanted->text_id || known->traits != wanted->traits ||
        known->kind != wanted->kind)
        return false;
    const char *key = intern_key(&batch->class_keys, known->id_plus_one - 1);
    return !memcmp(key + sizeof(struct nvtx_key), name, length);
}

static void add_annotation(struct batch *batch, const struct record *record,
                           const struct source_key *source, struct span span, uint32_t flags)
{
    enum event_kind kind = source->role == ROLE_RANGES ? EVENT_RANGE : EVENT_MARK;
    size_t length = 0;
    const char *text = read_text(record, TEXT, &length);
    const struct counters counters = name_find_counters(text, length);
    union side side = {.counters = {counters.seq, counters.op_id}};
    size_t stem = counters.flags ? counters.at : length;
    struct plain_class wanted = {
        .process = process_key(source->owner),
        .text_id = integer(record, TEXT_ID),
        .traits =
            (uint64_t)record_integer(record, DOMAIN, 0) << 32 | stem << 16 | flags | counters.flags,
        .kind = kind,
    };
    bool is_plain = !(record->filled >> CATEGORY) &&
                    (!counters.flags || (counters.end == length && wanted.text_id == ABSENT));
    struct plain_class *known = plain_slot(batch, &wanted, text, stem);
    uint32_t item = known->id_plus_one - 1;
    if (!is_plain || !is_same_class(batch, known, &wanted, text, stem)) {
        item = class_by_key(batch, record, kind, flags,
                            (struct inline_name){text, length, &counters}, &side);
        wanted.id_plus_one = item + 1;
        if (is_plain)
            *known = wanted;
    }
    add_row(batch, source, span, item, side);
}

ROW_INLINE void take_annotation(struct batch *batch, const struct record *record,
                                enum event_kind kind, uint32_t flags)
{
    bool is_open = kind == EVENT_RANGE && record_is_null(record, END);
    struct source_key source = {.role = kind == EVENT_RANGE ? ROLE_RANGES : ROLE_MARKS,
                                .owner = integer(record, THREAD)};
    struct span span;
    batch->counts[kind]++;
    if (read_span(batch, record, kind == EVENT_RANGE && !is_open ? END : START, &span) &&
        is_wanted(batch, &source, span, NONE, is_open))
        add_annotation(batch, record, &source, span, flags | (is_open ? CLASS_UNCLOSED : 0U));
}

static void take_naming(struct batch *batch, const struct record *record, enum naming_kind kind)
{
    size_t length = 0;
    const char *text = read_text(record, TEXT, &length);
    vec_push(&batch->namings,
             (struct naming){.kind = kind,
                             .global_tid = integer(record, THREAD),
                             .domain = (uint32_t)record_integer(record, DOMAIN, 0),
                             .category = (uint32_t)record_integer(record, CATEGORY, NONE),
                             .text_id = integer(record, TEXT_ID),
                             .text = memory_text_part(text, length)});
}

void take_nvtx(void *context, const struct record *record)
{
    struct batch *batch = context;
    switch (integer(record, TYPE)) {
    case TYPE_PUSH_POP:
    case TYPE_TEXT_PUSH_POP:
        take_annotation(batch, record, EVENT_RANGE, 0);
        break;
    case TYPE_START_END:
    case TYPE_TEXT_START_END:
        take_annotation(batch, record, EVENT_RANGE, CLASS_START_END);
        break;
    case TYPE_MARK:
    case TYPE_TEXT_MARK:
        take_annotation(batch, record, EVENT_MARK, 0);
        break;
    case TYPE_CATEGORY:
    case TYPE_TEXT_CATEGORY:
        take_naming(batch, record, NAMES_CATEGORY);
        break;
    case TYPE_THREAD_NAME:
        take_naming(batch, record, NAMES_THREAD);
        break;
    case TYPE_DOMAIN:
        take_naming(batch, record, NAMES_DOMAIN);
        break;
    default:
        break;
    }
}
