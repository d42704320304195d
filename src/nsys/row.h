/* What reading a row of any event table takes. Inline, since it runs many million times. */
#pragma once

#include "part.h"

#define ROW_INLINE static inline __attribute__((always_inline))

/* Every table's columns begin with these. */
enum { START, END };

static inline int64_t integer(const struct record *record, size_t column)
{
    return record_integer(record, column, ABSENT);
}

static inline bool read_time(const struct record *record, size_t column, int64_t *time_ns)
{
    return record_number(record, column, time_ns) && *time_ns >= -TIME_LIMIT_NS &&
           *time_ns <= TIME_LIMIT_NS;
}

/* `end` is END, or START for an instant. Counts the row as odd where it fails. */
ROW_INLINE bool read_span(struct batch *batch, const struct record *record, size_t end,
                          struct span *span)
{
    if (!read_time(record, START, &span->start_ns) || !read_time(record, end, &span->end_ns)) {
        batch->odd[ODD_NO_TIME]++;
        return false;
    }
    if (span->end_ns < span->start_ns) {
        batch->odd[ODD_BACKWARDS]++;
        return false;
    }
    batch->latest_ns = MAX(batch->latest_ns, span->end_ns);
    return true;
}

/* Notes the rows that it turns away, so that a part knows the extent of the whole. */
ROW_INLINE bool is_wanted(struct batch *batch, const struct source_key *key, struct span span,
                          uint32_t correlation, bool is_open)
{
    if (!batch->part)
        return true;
    struct span reach = {span.start_ns, is_open ? TIME_LIMIT_NS : span.end_ns};
    if (part_keeps(batch->part, &batch->memo, key, reach, correlation))
        return true;
    batch->left_out = span_union(batch->left_out, span);
    return false;
}

static inline bool same_source(const struct source_key *a, const struct source_key *b)
{
    return a->owner == b->owner && a->role == b->role && a->stream == b->stream &&
           a->device == b->device && a->context == b->context;
}

ROW_INLINE void add_row(struct batch *batch, const struct source_key *key, struct span span,
                        uint32_t item, union side side)
{
    uint64_t hash =
        ((uint64_t)key->owner + (uint64_t)key->stream * 3 + (uint64_t)key->role) * HASH_MIXER;
    size_t slot = hash >> (64 - RECENT_SOURCE_BITS);
    if (!batch->recent[slot].id_plus_one || !same_source(&batch->recent[slot].key, key)) {
        batch->recent[slot].key = *key;
        uint32_t id = intern(&batch->source_keys, &batch->recent[slot].key, sizeof *key);
        if (id == batch->rows.count)
            vec_push(&batch->rows, (vec_rows){0});
        batch->recent[slot].id_plus_one = id + 1;
    }
    vec_rows *rows = &batch->rows.at[batch->recent[slot].id_plus_one - 1];
    vec_push(rows,
             (struct row){span.start_ns, length_pack(&batch->long_ns, span.end_ns - span.start_ns),
                          item, side});
    batch->kept++;
    batch->odd[ODD_NO_THREAD] += key->role != ROLE_WORK && key->owner == ABSENT;
}

/* nvtx_rows.c */
#define NVTX_COLUMNS                                                                            \
    "start! end! eventType! globalTid text domainId textId category color endGlobalTid "        \
    "uint64Value uint32Value int64Value int32Value doubleValue floatValue jsonText jsonTextId " \
    "binaryData"

void take_nvtx(void *context, const struct record *record);
