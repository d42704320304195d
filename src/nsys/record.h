/*
 * The wanted columns of one row of a SQLite table. A field says where its value lies in the row's
 * bytes, so a value that nobody asks for is never decoded. The accessors convert between types as
 * sqlite3_value_int64() and its kin do.
 */
#pragma once

#include <endian.h>
#include <math.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Integers are loaded as whole words, so this many bytes after a row must be readable. */
enum { RECORD_SLACK = 8 };

enum { MOST_FIELDS = 20 };

enum field_type {
    FIELD_NULL,
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_WHOLE_REAL, /* a real that is stored as an integer, to save room */
    FIELD_TEXT,
    FIELD_BLOB,
};

/* A number of size 0 is in the field itself. All else lies at `offset`, with numbers big-endian. */
struct field {
    union {
        int64_t integer;
        double real;
        size_t offset;
    };
    uint32_t size;
    enum field_type type;
};

/* Has libsqlite3 convert the rare value that has another type than is asked for. Zeroed at first.
 */
struct converter {
    sqlite3 *connection;
    sqlite3_stmt *echo;
    char spelled[MOST_FIELDS][32];
};

void converter_free(struct converter *converter);

struct record {
    const uint8_t *bytes;
    const struct field *fields;
    uint32_t filled; /* a bit for each field whose type is not FIELD_NULL */
    struct converter *converter;
};

/* Takes a row, which is valid until it returns. */
typedef void take_record(void *context, const struct record *record);

static inline int64_t field_stored_integer(const struct field *field, const uint8_t *bytes)
{
    uint64_t word = 0;
    if (!field->size)
        return field->integer;
    memcpy(&word, bytes + field->offset, sizeof word);
    return (int64_t)be64toh(word) >> (64 - 8 * field->size);
}

/* 0 for NULL. */
double record_real(const struct record *record, size_t column);

/* The slow halves of the functions below. */
int64_t record_convert_to_integer(const struct record *record, size_t column);
bool record_convert_to_number(const struct record *record, size_t column, int64_t *number);
const char *record_spell_number(const struct record *record, size_t column);

/* SQLite reads a stored NaN as NULL. */
static inline bool record_is_null(const struct record *record, size_t column)
{
    enum field_type type = record->fields[column].type;
    return type == FIELD_NULL || (type == FIELD_REAL && isnan(record_real(record, column)));
}

/* `otherwise` is for NULL. */
static inline int64_t record_integer(const struct record *record, size_t column, int64_t otherwise)
{
    const struct field *field = &record->fields[column];
    if (__builtin_expect(field->type == FIELD_INTEGER, 1))
        return field_stored_integer(field, record->bytes);
    return record_is_null(record, column) ? otherwise : record_convert_to_integer(record, column);
}

/* False for NULL, for a blob, and for text that is not wholly a number. */
static inline bool record_number(const struct record *record, size_t column, int64_t *number)
{
    const struct field *field = &record->fields[column];
    if (__builtin_expect(field->type == FIELD_INTEGER, 1)) {
        *number = field_stored_integer(field, record->bytes);
        return true;
    }
    int64_t converted = 0; /* so that the caller's number can stay in a register */
    bool is_number = record_convert_to_number(record, column, &converted);
    *number = converted;
    return is_number;
}

/* No NUL follows the bytes. A number is spelled out, and NULL is empty. */
static inline const char *record_bytes(const struct record *record, size_t column, size_t *size)
{
    const struct field *field = &record->fields[column];
    *size = field->size;
    if (field->type == FIELD_TEXT || field->type == FIELD_BLOB)
        return (const char *)record->bytes + field->offset;
    if (field->type == FIELD_NULL)
        return "";
    const char *spelled = record_spell_number(record, column);
    *size = strlen(spelled);
    return spelled;
}
