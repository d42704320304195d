/* One event of a trace as it is written: the texts of those of its keys that are of use. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"

/* clang-format off */
#define EVENT_FIELDS(X) \
    X(PHASE, "ph") X(CATEGORY, "cat") X(NAME, "name") X(PID, "pid") X(TID, "tid") \
    X(START, "ts") X(DURATION, "dur") X(ARGUMENTS, "args")

#define ARGUMENT_FIELDS(X) \
    X(OWN_NAME, "name") X(DEVICE, "device") X(CONTEXT, "context") X(STREAM, "stream") \
    X(CORRELATION, "correlation") X(GRID, "grid") X(BLOCK, "block") \
    X(REGISTERS, "registers per thread") X(SHARED, "shared memory") X(BYTES, "bytes") \
    X(SIZE, "size") X(FROM_DEVICE, "fromDevice") \
    X(SEQUENCE, "Sequence number") X(DIMENSIONS, "Input Dims") X(OLD_DIMENSIONS, "Input dims") \
    X(TYPES, "Input type") X(VALUES, "Concrete Inputs") X(STACK, "Call stack") \
    X(AWAITED_STREAM, "wait_on_stream") X(AWAITED_RECORD, "wait_on_cuda_event_record_corr_id") \
    X(DEVICE_TYPE, "Device Type") X(DEVICE_ID, "Device Id") X(ADDRESS, "Addr") \
    X(CHANGE, "Bytes") X(ALLOCATED, "Total Allocated") X(RESERVED, "Total Reserved") \
    X(COLLECTIVE, "Collective name") X(ELEMENTS_IN, "In msg nelems") \
    X(ELEMENTS_OUT, "Out msg nelems") X(ELEMENT_TYPE, "dtype") \
    X(GROUP_NAME, "Process Group Name") X(GROUP_RANKS, "Process Group Ranks") \
    X(SOURCE_RANK, "Src Rank") X(TARGET_RANK, "Dst Rank")

#define FIELD_ENUMERATOR(name, key) FIELD_##name,
enum field { EVENT_FIELDS(FIELD_ENUMERATOR) ARGUMENT_FIELDS(FIELD_ENUMERATOR) FIELDS };
/* clang-format on */

extern const char *const field_keys[FIELDS];

/* A number or a string is kept as its text, and a list as its JSON. */
struct record {
    uint64_t present; /* a bit for each field */
    uint32_t at[FIELDS];
    uint32_t size[FIELDS];
    struct buffer texts; /* each with a NUL after it */
};

static inline bool record_has(const struct record *record, enum field field)
{
    return record->present >> field & 1;
}

/* "" for a field that is not there. */
static inline const char *record_text(const struct record *record, enum field field)
{
    return record_has(record, field) ? record->texts.at + record->at[field] : "";
}

static inline void record_set(struct record *record, enum field field, const void *text,
                              size_t size)
{
    record->present |= UINT64_C(1) << field;
    record->at[field] = (uint32_t)record->texts.count;
    record->size[field] = (uint32_t)size;
    vec_reserve(&record->texts, record->texts.count + size + 1);
    memcpy(record->texts.at + record->texts.count, text, size);
    record->texts.count += size;
    record->texts.at[record->texts.count++] = '\0';
}

/* A decimal number times 10^`shift`, to the nearest whole one. No digit goes through a double. */
bool decimal_parse(const char *text, int shift, int64_t *value);

/* `otherwise` for a field that is missing, or is no number. */
int64_t record_integer(const struct record *record, enum field field, int64_t otherwise);

/* The same for an id or a size of 32 bits, where -1 means none too; NONE without one. */
uint32_t record_id(const struct record *record, enum field field);

/* From microseconds. False for what is no time. */
bool record_time(const struct record *record, enum field field, int64_t *ns);
