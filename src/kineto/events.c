/* What each record is, by its phase and category, and where its row goes. */
#include <strings.h>
#include <xxhash.h>

#include "base/text.h"
#include "reader.h"

enum treatment { AS_EVENT, AS_SYNC, AS_NOTHING };

/* In any case, the most frequent first. AS_NOTHING is for what only repeats other events. */
static const struct category {
    const char *name;
    enum treatment treatment;
    enum event_kind kind;
    uint32_t flags;
} categories[] = {
    {"python_function", AS_EVENT, EVENT_PYTHON, 0},
    {"cpu_op", AS_EVENT, EVENT_RANGE, CLASS_OPERATOR},
    {"cuda_runtime", AS_EVENT, EVENT_CALL, 0},
    {"kernel", AS_EVENT, EVENT_KERNEL, 0},
    {"gpu_memcpy", AS_EVENT, EVENT_COPY, 0},
    {"gpu_memset", AS_EVENT, EVENT_MEMSET, 0},
    {"cuda_driver", AS_EVENT, EVENT_CALL, 0},
    {"user_annotation", AS_EVENT, EVENT_RANGE, 0},
    {"operator", AS_EVENT, EVENT_RANGE, CLASS_OPERATOR},
    {"runtime", AS_EVENT, EVENT_CALL, 0},
    {"memcpy", AS_EVENT, EVENT_COPY, 0},
    {"memset", AS_EVENT, EVENT_MEMSET, 0},
    {"overhead", AS_EVENT, EVENT_OVERHEAD, 0},
    {"cuda_sync", AS_SYNC, 0, 0},
    {"gpu_user_annotation", AS_NOTHING, 0, 0},
    {"trace", AS_NOTHING, 0, 0},
};

/* The legacy profiler has no categories, and says in the pid what a range is. */
static const struct category *category_of(const struct record *record)
{
    bool is_legacy = !strcmp(record_text(record, FIELD_PID), "CPU functions");
    const char *name = is_legacy ? "cpu_op" : record_text(record, FIELD_CATEGORY);
    for (size_t i = 0; i < LENGTH(categories); i++)
        if ((*name | ' ') == *categories[i].name && !strcasecmp(name, categories[i].name))
            return &categories[i];
    return NULL;
}

/* A pid or a tid may be negative, or a text such as "stream 7" or "CPU functions". */
static uint32_t owner_id(const struct record *record, enum field field)
{
    const char *text = record_text(record, field);
    const char *word = strrchr(text, ' ');
    int64_t number = 0;
    if (decimal_parse(word ? word + 1 : text, 0, &number))
        return (uint32_t)number;
    return *text ? (uint32_t)XXH3_64bits(text, strlen(text)) >> 1 : NONE;
}

static uint32_t first_id(const struct record *record, enum field argument, enum field otherwise)
{
    uint32_t id = record_id(record, argument);
    return id == NONE ? owner_id(record, otherwise) : id;
}

/* NULL for GPU work without a device or a stream. */
static vec_rows *rows_of(struct reader *reader, const struct record *record, enum event_kind kind)
{
    struct row_owner owner = {.role = event_kinds[kind].role, .tid = NONE};
    if (owner.role == ROLE_WORK) {
        owner.gpu.ordinal = first_id(record, FIELD_DEVICE, FIELD_PID);
        owner.context = record_id(record, FIELD_CONTEXT);
        owner.stream = first_id(record, FIELD_STREAM, FIELD_TID);
        if (owner.gpu.ordinal == NONE || owner.stream == NONE)
            return NULL;
    } else {
        owner.tid = owner_id(record, FIELD_TID);
        reader->profile->facts.odd[ODD_NO_THREAD] += owner.tid == NONE;
    }
    if (kind == EVENT_RANGE || kind == EVENT_CALL) {
        uint32_t pid = owner_id(record, FIELD_PID);
        ++*map_at(&reader->pids, &pid, sizeof pid, 0);
    }
    const uint32_t key[] = {owner.role, owner.tid, owner.gpu.ordinal, owner.context, owner.stream};
    return &map_at(&reader->lanes, key, sizeof key, (struct lane_rows){.owner = owner})->rows;
}

static void add_event(struct reader *reader, const struct record *record, enum event_kind kind,
                      uint32_t flags)
{
    struct profile_facts *facts = &reader->profile->facts;
    struct row row = {.side.cuda = {NONE, NONE}};
    int64_t ns = 0;
    facts->rows[kind]++;
    if (!record_time(record, FIELD_START, &row.start_ns) ||
        (kind != EVENT_MARK && !record_time(record, FIELD_DURATION, &ns)) ||
        row.start_ns + ns > TIME_LIMIT_NS) {
        facts->odd[ODD_NO_TIME]++;
        return;
    }
    vec_rows *rows = ns < 0 ? NULL : rows_of(reader, record, kind);
    if (!rows) {
        facts->odd[ns < 0 ? ODD_BACKWARDS : ODD_NO_STREAM]++;
        return;
    }
    if (kind_is_gpu_work(kind) || kind == EVENT_CALL) {
        row.side.cuda.correlation = record_id(record, FIELD_CORRELATION);
        facts->odd[ODD_CORRELATION] +=
            row.side.cuda.correlation == NONE && record_has(record, FIELD_CORRELATION);
    } else if ((flags & CLASS_OPERATOR) && record_id(record, FIELD_SEQUENCE) != NONE) {
        row.side.counters.seq = record_id(record, FIELD_SEQUENCE);
        flags |= CLASS_HAS_SEQ;
    }
    if (kind == EVENT_CALL)
        reader_note_call_size(reader, record);
    row.length = length_pack(&reader->profile->events.long_ns, ns);
    row.item = reader_class(reader, record, kind, flags);
    vec_push(rows, row);
    reader->events++;
}

/* It gives the stream of a call that waits, and the call that recorded what it waits for. */
static void add_sync(struct reader *reader, const struct record *record)
{
    uint32_t recording = record_id(record, FIELD_AWAITED_RECORD);
    struct stream_row row = {.correlation = record_id(record, FIELD_CORRELATION),
                             .ordinal = record_id(record, FIELD_DEVICE),
                             .context = record_id(record, FIELD_CONTEXT),
                             .stream = record_id(record, FIELD_STREAM),
                             .event = NONE,
                             .recording = recording};
    vec_push(&reader->stream_rows.waits, row);
    row.correlation = recording;
    row.stream = record_id(record, FIELD_AWAITED_STREAM);
    if (recording != NONE)
        vec_push(&reader->stream_rows.records, row);
    reader->events++;
}

/* The host's allocations are left out, as they are of pageable memory. */
static void add_memory(struct reader *reader, const struct record *record)
{
    int64_t change = record_integer(record, FIELD_CHANGE, 0);
    uint32_t device = record_id(record, FIELD_DEVICE_ID);
    struct memory_event event = {.bytes = llabs(change),
                                 .address = record_integer(record, FIELD_ADDRESS, 0),
                                 .kind = HEAP_GPU,
                                 .is_free = change < 0,
                                 .gpu = {device, device, NONE},
                                 .tid = owner_id(record, FIELD_TID),
                                 .correlation = NONE,
                                 .has_totals = record_integer(record, FIELD_ALLOCATED, -1) >= 0,
                                 .total_bytes = record_integer(record, FIELD_ALLOCATED, 0),
                                 .reserved_bytes = record_integer(record, FIELD_RESERVED, -1)};
    if (!change || device == NONE || !record_integer(record, FIELD_DEVICE_TYPE, 0) ||
        !record_time(record, FIELD_START, &event.time_ns))
        return;
    vec_push(&reader->builder->memory_events, event);
    reader->events += 2; /* as it takes twice an event's memory */
}

/* A thread is named as in "thread 257 (pt_autograd_0)". It may also have the name it started with.
 */
static void add_name(struct reader *reader, const struct record *record, bool is_of_thread)
{
    const uint32_t key[] = {owner_id(record, FIELD_PID),
                            is_of_thread ? owner_id(record, FIELD_TID) : PROCESS_TID};
    const char *name = record_text(record, FIELD_OWN_NAME);
    size_t length = strlen(name);
    if (length && name[length - 1] == ')' && text_starts_with(name, "thread ") &&
        strchr(name, '(')) {
        name = strchr(name, '(') + 1;
        length = strlen(name) - 1;
    }
    uint32_t *known = map_at(&reader->thread_names, key, sizeof key, NONE);
    if (!text_starts_with(profile_string(reader->profile, *known), "pt_autograd"))
        *known = intern(&reader->profile->strings, name, length);
}

static void count_unread(struct reader *reader, const struct record *record)
{
    enum { MOST_CATEGORIES = 16, LONGEST = 40 };
    const char *name = record_text(record, FIELD_CATEGORY);
    size_t length = strnlen(name, LONGEST);
    if (reader->unread.count >= MOST_CATEGORIES &&
        intern_find(&reader->unread.keys, name, length) == NONE)
        length = 0;
    ++*map_at(&reader->unread, name, length, 0);
}

void reader_take(void *context, const struct record *record)
{
    struct reader *reader = context;
    const char *name = record_text(record, FIELD_NAME);
    char phase = *record_text(record, FIELD_PHASE);
    const struct category *category = phase == 'X' ? category_of(record) : NULL;
    bool is_instant = phase == 'i' || phase == 'I';
    if (category && category->treatment == AS_EVENT)
        add_event(reader, record, category->kind, category->flags);
    else if (category && category->treatment == AS_SYNC)
        add_sync(reader, record);
    else if (!category && (phase == 'X' || phase == 'B'))
        count_unread(reader, record);
    else if (is_instant && !strcmp(name, "[memory]"))
        add_memory(reader, record);
    else if (is_instant && !strcmp(record_text(record, FIELD_CATEGORY), "cpu_instant_event"))
        add_event(reader, record, EVENT_MARK, 0);
    else if (phase == 'M' && (!strcmp(name, "thread_name") || !strcmp(name, "process_name")))
        add_name(reader, record, *name == 't');
}
