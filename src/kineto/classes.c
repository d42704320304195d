/* From records to the keys of their classes, and at the end from each key to the builder's class.
 */
#include <xxhash.h>

#include "base/text.h"
#include "reader.h"
#include "trace/operators.h"

const char *const copy_direction_words[] = {"",     "HtoD", "DtoH", "HtoA", "AtoH", "AtoA",
                                            "AtoD", "DtoA", "DtoD", "HtoH", "PtoP", NULL};
const char *const memory_kind_words[] = {"Pageable", "Pinned",        "Device",         "Array",
                                         "Managed",  "Device Static", "Managed Static", NULL};

static void read_shape(uint32_t shape[3], const char *list)
{
    for (size_t axis = 0; axis < 3; axis++) {
        list += strspn(list, "[, \t\r\n");
        char *end = NULL;
        unsigned long size = strtoul(list, &end, 10);
        shape[axis] = end > list && size < NONE ? (uint32_t)size : NONE;
        list = end;
    }
}

static uint32_t size_of(struct reader *reader, const struct record *record)
{
    struct work_size size = {
        .registers = record_id(record, FIELD_REGISTERS),
        .shared_bytes = record_id(record, FIELD_SHARED),
        .bytes = record_integer(record, FIELD_BYTES, record_integer(record, FIELD_SIZE, -1))};
    read_shape(size.grid, record_text(record, FIELD_GRID));
    read_shape(size.block, record_text(record, FIELD_BLOCK));
    return size.grid[0] == NONE && size.bytes < 0 ? NONE
                                                  : intern(&reader->sizes, &size, sizeof size);
}

void reader_note_call_size(struct reader *reader, const struct record *record)
{
    if (!record_has(record, FIELD_GRID) && !record_has(record, FIELD_BYTES) &&
        !record_has(record, FIELD_SIZE))
        return;
    uint32_t correlation = record_id(record, FIELD_CORRELATION);
    *map_at(&reader->call_sizes, &correlation, sizeof correlation, NONE) = size_of(reader, record);
}

static uint32_t keep_message(struct reader *reader, struct message message)
{
    uint32_t id = intern(&reader->messages, &message, sizeof message);
    if (id == reader->profile->messages.count)
        vec_push(&reader->profile->messages, message);
    return id + 1;
}

/* Several groups may have the same ranks, and a name need only be unique among a rank's own. */
static uint32_t communicator_of(const struct record *record)
{
    const char *name = record_text(record, FIELD_GROUP_NAME);
    const char *ranks = record_text(record, FIELD_GROUP_RANKS);
    return *name ? communicator_hash(
                       XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(ranks, strlen(ranks))))
                 : 0;
}

/* A size is what NCCL is told: of a gather or a scatter, one rank's part. */
static uint32_t message_of(struct reader *reader, const struct record *record)
{
    enum collective_type operation = collective_named(record_text(record, FIELD_COLLECTIVE));
    int64_t in = record_integer(record, FIELD_ELEMENTS_IN, -1);
    int64_t out = record_integer(record, FIELD_ELEMENTS_OUT, -1);
    bool is_of_parts = operation == COLLECTIVE_ALL_GATHER || operation == COLLECTIVE_REDUCE_SCATTER;
    int64_t elements = is_of_parts ? MIN(in, out) : MAX(in, out);
    int64_t each = operator_type_bytes(record_text(record, FIELD_ELEMENT_TYPE));
    uint32_t peer =
        record_id(record, operation == COLLECTIVE_SEND ? FIELD_TARGET_RANK : FIELD_SOURCE_RANK);
    bool has_peer = operation == COLLECTIVE_SEND || operation == COLLECTIVE_RECV;
    struct message message = {.route = {communicator_of(record), has_peer ? peer + 1 : 0},
                              .operation = operation};
    if (elements < 0 || !each || __builtin_mul_overflow(elements, each, &message.bytes))
        message.bytes = -1;
    return operation ? keep_message(reader, message) : 0;
}

static uint32_t arguments_of(struct reader *reader, const struct record *record)
{
    const char *dimensions = record_text(
        record, record_has(record, FIELD_DIMENSIONS) ? FIELD_DIMENSIONS : FIELD_OLD_DIMENSIONS);
    const char *parts[] = {dimensions, record_text(record, FIELD_TYPES),
                           operator_needs_values(record_text(record, FIELD_NAME))
                               ? record_text(record, FIELD_VALUES)
                               : ""};
    if (*dimensions != '[')
        return NONE;
    buffer_cut(&reader->text, 0);
    for (size_t i = 0; i < LENGTH(parts); i++) {
        buffer_add(&reader->text, i ? "," : "[");
        buffer_add(&reader->text, *parts[i] == '[' ? parts[i] : "[]");
    }
    buffer_add(&reader->text, "]");
    return intern(&reader->texts, reader->text.at, reader->text.count);
}

/* "<built-in method add of Tensor object at 0x7f3a>" has another address at each call. */
static uint32_t name_of(struct reader *reader, const struct record *record, enum event_kind kind)
{
    const char *name = record_text(record, FIELD_NAME);
    const char *address = kind == EVENT_PYTHON && *name == '<' ? strstr(name, " at 0x") : NULL;
    if (!address)
        return intern(&reader->texts, name, strnlen(name, LONGEST_NAME));
    buffer_cut(&reader->text, 0);
    buffer_add_bytes(&reader->text, name, (size_t)(address - name));
    buffer_add(&reader->text, ">");
    return intern(&reader->texts, reader->text.at, reader->text.count);
}

uint32_t reader_class(struct reader *reader, const struct record *record, enum event_kind kind,
                      uint32_t flags)
{
    struct class_key key = {
        (uint16_t)kind, (uint16_t)flags, name_of(reader, record, kind), NONE, NONE, 0, NONE};
    if (kind_is_gpu_work(kind))
        key.size = size_of(reader, record);
    if (kind == EVENT_RANGE)
        key.arguments = arguments_of(reader, record);
    if (kind == EVENT_RANGE && *record_text(record, FIELD_STACK))
        key.stack = intern_text(&reader->texts, record_text(record, FIELD_STACK));
    if (record_has(record, FIELD_COLLECTIVE) && (kind == EVENT_RANGE || kind == EVENT_KERNEL))
        key.message = message_of(reader, record);
    return intern(&reader->classes, &key, sizeof key);
}

/* The number of the word that `text` begins with, and that one of `ends` follows; or NONE. */
static uint32_t word_at(const char *text, const char *const *words, const char *const ends[2])
{
    for (uint32_t i = 0; text && words[i]; i++) {
        const char *after = text + strlen(words[i]);
        if (*words[i] && text_starts_with(text, words[i]) &&
            (text_starts_with(after, ends[0]) || !strcmp(after, ends[1])))
            return i;
    }
    return NONE;
}

static const char *after(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found ? found + strlen(part) : NULL;
}

static void describe_memory(struct event_class *draft, const char *name)
{
    static const char *const kind_ends[] = {" ->", ")"};
    static const char *const direction_ends[] = {" ", ""};
    if (draft->kind == EVENT_MEMSET) {
        draft->memory.target = word_at(after(name, "("), memory_kind_words, kind_ends);
        return;
    }
    draft->memory.direction = word_at(after(name, " "), copy_direction_words, direction_ends);
    draft->memory.source = word_at(after(name, "("), memory_kind_words, kind_ends);
    draft->memory.target = word_at(after(name, "-> "), memory_kind_words, kind_ends);
}

static void describe_size(struct event_class *draft, const char *bytes)
{
    struct work_size size;
    memcpy(&size, bytes, sizeof size);
    if (draft->kind != EVENT_KERNEL) {
        draft->memory.bytes = MAX(size.bytes, -1);
        return;
    }
    memcpy(draft->kernel.grid, size.grid, sizeof size.grid);
    memcpy(draft->kernel.block, size.block, sizeof size.block);
    draft->kernel.registers = size.registers;
    draft->flags |= CLASS_SHARED_IS_SUM;
    draft->kernel.static_shared_bytes = 0;
    draft->kernel.dynamic_shared_bytes = size.shared_bytes;
}

static void describe_range(struct reader *reader, struct event_class *draft,
                           const struct class_key *key, const char *name)
{
    draft->range.message = key->message;
    draft->range.counters_at = key->flags & CLASS_HAS_SEQ ? (uint32_t)strlen(name) : 0;
    if (key->stack != NONE)
        draft->range.stack =
            builder_string(reader->builder, intern_key(&reader->texts, key->stack));
    if (key->arguments == NONE)
        return;
    struct operator_inputs inputs = operator_inputs_of(intern_key(&reader->texts, key->arguments));
    buffer_cut(&reader->text, 0);
    operator_add_shapes(&reader->text, &inputs);
    if (reader->text.count) {
        draft->range.payload_kind = PAYLOAD_SHAPES;
        draft->range.payload_text = builder_string(reader->builder, reader->text.at);
        draft->range.arguments =
            builder_string(reader->builder, intern_key(&reader->texts, key->arguments));
    }
    /* Its input is the message, but for a scatter, whose number of parts it does not give. */
    enum collective_type operation =
        text_starts_with(name, "nccl:") ? collective_named(name) : COLLECTIVE_NONE;
    if (operation && operation != COLLECTIVE_REDUCE_SCATTER && !key->message)
        draft->range.message = keep_message(
            reader, (struct message){operator_first_bytes(&inputs), .operation = operation});
    operator_inputs_free(&inputs);
}

static uint32_t resolve(struct reader *reader, const struct class_key *key)
{
    struct event_class *draft = builder_begin_class(reader->builder, key->kind);
    const char *name = intern_key(&reader->texts, key->name);
    draft->flags = key->flags;
    if (key->size != NONE)
        describe_size(draft, intern_key(&reader->sizes, key->size));
    if (key->kind == EVENT_KERNEL)
        draft->kernel.message = key->message;
    else if (key->kind == EVENT_COPY || key->kind == EVENT_MEMSET)
        describe_memory(draft, name);
    else if (key->kind == EVENT_RANGE)
        describe_range(reader, draft, key, name);
    return builder_end_class(reader->builder, name);
}

static struct class_key key_at(const struct reader *reader, uint32_t id)
{
    struct class_key key;
    memcpy(&key, intern_key(&reader->classes, id), sizeof key);
    return key;
}

static void take_sizes_of_calls(struct reader *reader, vec_rows *work)
{
    vec_each (row, work) {
        struct class_key key = key_at(reader, row->item);
        const uint32_t *correlation = &row->side.cuda.correlation;
        uint32_t found = intern_find(&reader->call_sizes.keys, correlation, sizeof *correlation);
        if (key.size != NONE || found == NONE || *correlation == NONE)
            continue;
        key.size = reader->call_sizes.at[found];
        row->item = intern(&reader->classes, &key, sizeof key);
    }
}

void reader_resolve_classes(struct reader *reader)
{
    vec_each (lane, &reader->lanes)
        if (lane->owner.role == ROLE_WORK && reader->call_sizes.count)
            take_sizes_of_calls(reader, &lane->rows);
    uint32_t *resolved = memory_zeroed(intern_count(&reader->classes), sizeof *resolved); /* + 1 */
    vec_each (lane, &reader->lanes) {
        vec_each (row, &lane->rows) {
            if (!resolved[row->item]) {
                struct class_key key = key_at(reader, row->item);
                resolved[row->item] = resolve(reader, &key) + 1;
            }
            row->item = resolved[row->item] - 1;
        }
    }
    free(resolved);
}
