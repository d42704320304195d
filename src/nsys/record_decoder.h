/*
 * From a row in SQLite's record format to its wanted fields. A row begins with a header that gives
 * the type and size of each value. Most rows of a table share a few headers, so each header is
 * worked out once and is then known again by its bytes. A row costs one look-up, however wide it
 * is.
 */
#pragma once

#include "base/intern.h"
#include "record.h"

enum { NO_FIELD = UINT8_MAX };

struct stored_column {
    uint8_t field; /* that it fills, or NO_FIELD */
    bool is_real;  /* by its affinity */
};

/* Which of a table's columns are wanted. */
struct record_plan {
    VEC(struct stored_column) columns;
    struct field defaults[MOST_FIELDS]; /* for rows that end early; numbers and NULL only */
    uint8_t rowid_field;                /* that of an INTEGER PRIMARY KEY, or NO_FIELD */
};

enum { HEADER_WORDS = 8, LAYOUT_BITS = 8 };

/* The fields of all rows that have one header. */
struct record_layout {
    uint64_t header[HEADER_WORDS]; /* little-endian, and padded with zeros */
    uint32_t size;                 /* of such a row */
    uint32_t filled;
    struct field fields[MOST_FIELDS];
};

/* Each thread needs its own. It is zeroed at first, but for the plan. */
struct record_decoder {
    const struct record_plan *plan;
    struct record_layout known[1 << LAYOUT_BITS];
    struct record_layout spare; /* for a header that is too long to be kept */
};

/* Reads one of SQLite's integers of 1 to 9 bytes, and returns what follows it. */
static inline const uint8_t *varint_read(const uint8_t *at, uint64_t *value)
{
    uint64_t number = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        number = number << 7 | (at[i] & 0x7FU);
        if (at[i] < 0x80) {
            *value = number;
            return at + i + 1;
        }
    }
    *value = number << 8 | at[8];
    return at + 9;
}

/* Fills all but the layout's header. False where the row is malformed. */
bool record_layout_make(struct record_layout *layout, const struct record_plan *plan,
                        const uint8_t *bytes, uint32_t size);

static inline uint64_t header_word(const uint8_t *bytes, size_t index)
{
    uint64_t word = 0;
    memcpy(&word, bytes + index * sizeof word, sizeof word);
    return le64toh(word);
}

static inline struct record_layout *record_layout_find(struct record_decoder *decoder,
                                                       const uint8_t *bytes, uint32_t size)
{
    size_t length = bytes[0];
    if (!length || length > size || length > sizeof decoder->spare.header)
        return record_layout_make(&decoder->spare, decoder->plan, bytes, size) ? &decoder->spare
                                                                               : NULL;
    size_t last = (length - 1) / 8;
    uint64_t tail = header_word(bytes, last) & UINT64_MAX >> (8 * (-length % 8));
    uint64_t hash = tail * HASH_MIXER;
    for (size_t i = 0; i < last; i++)
        hash = (hash + header_word(bytes, i)) * HASH_MIXER;
    struct record_layout *layout = &decoder->known[hash >> (64 - LAYOUT_BITS)];
    uint64_t difference = (layout->header[last] ^ tail) | (layout->size ^ size);
    for (size_t i = 0; i < last; i++)
        difference |= layout->header[i] ^ header_word(bytes, i);
    if (__builtin_expect(!difference, 1))
        return layout;
    for (size_t i = 0; i < last; i++)
        layout->header[i] = header_word(bytes, i);
    layout->header[last] = tail;
    return record_layout_make(layout, decoder->plan, bytes, size) ? layout : NULL;
}

/* Sets all but the record's converter. False where the row is malformed. */
static inline bool record_decode(struct record *record, struct record_decoder *decoder,
                                 int64_t rowid, const uint8_t *bytes, uint32_t size)
{
    struct record_layout *layout = record_layout_find(decoder, bytes, size);
    if (!layout)
        return false;
    if (decoder->plan->rowid_field != NO_FIELD)
        layout->fields[decoder->plan->rowid_field].integer = rowid;
    record->bytes = bytes;
    record->fields = layout->fields;
    record->filled = layout->filled;
    return true;
}
