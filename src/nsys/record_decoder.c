#include "record_decoder.h"

/* Serial types. Those from 1 to 6 are integers, and those from 12 are blobs and texts in turn. */
enum { SERIAL_NULL, SERIAL_REAL = 7, SERIAL_ZERO, SERIAL_ONE, SERIAL_BLOB = 12 };

static uint64_t serial_size(uint64_t serial)
{
    static const uint8_t sizes[SERIAL_BLOB] = {0, 1, 2, 3, 4, 6, 8, 8};
    return serial < SERIAL_BLOB ? sizes[serial] : (serial - SERIAL_BLOB) / 2;
}

static struct field field_of(uint64_t serial, size_t offset, bool is_real)
{
    struct field field = {.offset = offset, .size = (uint32_t)serial_size(serial)};
    if (serial >= SERIAL_BLOB)
        field.type = serial % 2 ? FIELD_TEXT : FIELD_BLOB;
    else if (serial == SERIAL_REAL)
        field.type = FIELD_REAL;
    else if (serial != SERIAL_NULL)
        field.type = is_real ? FIELD_WHOLE_REAL : FIELD_INTEGER;
    if (serial == SERIAL_ZERO || serial == SERIAL_ONE)
        field.integer = serial == SERIAL_ONE;
    return field;
}

bool record_layout_make(struct record_layout *layout, const struct record_plan *plan,
                        const uint8_t *bytes, uint32_t size)
{
    uint64_t offset = 0;
    layout->size = 0; /* which no row with a header has, so a failure is never found again */
    if (!size)
        return false;
    const uint8_t *at = varint_read(bytes, &offset);
    if (offset > size)
        return false;
    const uint8_t *header_end = bytes + offset;
    memcpy(layout->fields, plan->defaults, sizeof layout->fields);
    for (size_t column = 0; at < header_end; column++) {
        uint64_t serial = 0;
        at = varint_read(at, &serial);
        bool is_reserved = serial > SERIAL_ONE && serial < SERIAL_BLOB;
        if (is_reserved || serial_size(serial) > size - offset)
            return false;
        if (column < plan->columns.count && plan->columns.at[column].field != NO_FIELD)
            layout->fields[plan->columns.at[column].field] =
                field_of(serial, offset, plan->columns.at[column].is_real);
        offset += serial_size(serial);
    }
    if (at != header_end || offset != size)
        return false;
    if (plan->rowid_field != NO_FIELD)
        layout->fields[plan->rowid_field] = (struct field){.type = FIELD_INTEGER};
    layout->filled = 0;
    for (size_t i = 0; i < MOST_FIELDS; i++)
        layout->filled |= (uint32_t)(layout->fields[i].type != FIELD_NULL) << i;
    layout->size = size;
    return true;
}
