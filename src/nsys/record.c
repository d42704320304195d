/* Conversions. libsqlite3 has rules of its own for numbers in text, so it makes those itself. */
#include "record.h"

#include <stdio.h>

#include "base/memory.h"

void converter_free(struct converter *converter)
{
    sqlite3_finalize(converter->echo);
    sqlite3_close(converter->connection);
    *converter = (struct converter){0};
}

/* Of a field of either real type. */
static double stored_real(const struct field *field, const uint8_t *bytes)
{
    int64_t bits = field_stored_integer(field, bytes);
    double real = (double)bits;
    if (field->type == FIELD_REAL)
        memcpy(&real, &bits, sizeof real);
    return real;
}

static int bind_field(sqlite3_stmt *query, const struct field *field, const uint8_t *bytes)
{
    switch (field->type) {
    case FIELD_INTEGER:
        return sqlite3_bind_int64(query, 1, field_stored_integer(field, bytes));
    case FIELD_REAL:
    case FIELD_WHOLE_REAL:
        return sqlite3_bind_double(query, 1, stored_real(field, bytes));
    case FIELD_TEXT:
        return sqlite3_bind_text(query, 1, (const char *)bytes + field->offset, (int)field->size,
                                 SQLITE_STATIC);
    case FIELD_BLOB:
        return sqlite3_bind_blob(query, 1, bytes + field->offset, (int)field->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(query, 1);
    }
}

/* Valid until the next call. Nothing here can fail but for lack of memory. */
static sqlite3_value *value_of_field(const struct record *record, size_t column)
{
    enum { FLAGS = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX };
    struct converter *converter = record->converter;
    if (!converter->echo &&
        (sqlite3_open_v2(":memory:", &converter->connection, FLAGS, NULL) != SQLITE_OK ||
         sqlite3_prepare_v2(converter->connection, "SELECT ?1", -1, &converter->echo, NULL) !=
             SQLITE_OK))
        memory_exhausted();
    sqlite3_reset(converter->echo);
    if (bind_field(converter->echo, &record->fields[column], record->bytes) != SQLITE_OK ||
        sqlite3_step(converter->echo) != SQLITE_ROW)
        memory_exhausted();
    return sqlite3_column_value(converter->echo, 0);
}

double record_real(const struct record *record, size_t column)
{
    const struct field *field = &record->fields[column];
    if (field->type == FIELD_REAL || field->type == FIELD_WHOLE_REAL)
        return stored_real(field, record->bytes);
    return sqlite3_value_double(value_of_field(record, column));
}

int64_t record_convert_to_integer(const struct record *record, size_t column)
{
    return sqlite3_value_int64(value_of_field(record, column));
}

bool record_convert_to_number(const struct record *record, size_t column, int64_t *number)
{
    sqlite3_value *value = value_of_field(record, column);
    int type = sqlite3_value_numeric_type(value);
    *number = sqlite3_value_int64(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

const char *record_spell_number(const struct record *record, size_t column)
{
    const char *text = (const char *)sqlite3_value_text(value_of_field(record, column));
    char *spelled = record->converter->spelled[column];
    snprintf(spelled, sizeof record->converter->spelled[column], "%s", text ? text : "");
    return spelled;
}
