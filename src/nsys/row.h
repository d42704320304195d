/* What reading a row of any event table takes. Inline, since it runs many million times. */
#pragma once

#include "part.h"

/* Every table's columns begin with these. */
enum { START, END };

static inline int64_t integer(sqlite3_value *value)
{
    int64_t number = sqlite3_value_int64(value);
    return number || sqlite3_value_type(value) != SQLITE_NULL ? number : ABSENT;
}

static inline bool read_time(sqlite3_value *value, int64_t *time_ns)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_TEXT)
        type = sqlite3_value_numeric_type(value);
    *time_ns = sqlite3_value_int64(value);
    return (type == SQLITE_INTEGER || type == SQLITE_FLOAT) && *time_ns >= -TIME_LIMIT_NS &&
           *time_ns <= TIME_LIMIT_NS;
}

/* Counts the row as odd where it fails. */
static inline bool read_span(struct batch *batch, sqlite3_value *start, sqlite3_value *end,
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

/* Notes the rows that it turns away, so that a part knows the extent of the whole. */
static inline bool is_wanted(struct batch *batch, const struct source_key *key,
                             const struct row *row, bool is_open)
{
    if (!batch->part)
        return true;
    struct span span = {row->start_ns, row_end(row, &batch->long_ns)};
    struct span reach = {span.start_ns, is_open ? TIME_LIMIT_NS : span.end_ns};
    if (part_keeps(batch->part, key, reach, row->side.cuda.correlation))
        return true;
    batch->left_out = span_union(batch->left_out, span);
    return false;
}

static inline bool same_source(const struct source_key *a, const struct source_key *b)
{
    return a->owner == b->owner && a->role == b->role && a->stream == b->stream &&
           a->device == b->device && a->context == b->context;
}

static inline void add_row(struct batch *batch, const struct source_key *key, const struct row *row)
{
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
    batch->kept++;
    batch->odd[ODD_NO_THREAD] += key->role != ROLE_WORK && key->owner == ABSENT;
}

/* nvtx_rows.c */
#define NVTX_COLUMNS "start! end! eventType! globalTid text"
#define NVTX_MORE_COLUMNS                                                                        \
    "domainId textId category color endGlobalTid uint64Value uint32Value int64Value int32Value " \
    "doubleValue floatValue jsonText jsonTextId binaryData"

void take_nvtx(struct batch *batch, sqlite3_value **values);
void take_more_nvtx(struct batch *batch, sqlite3_value **values);
