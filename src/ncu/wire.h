/* How nanopb hands over strings and repeated fields: as views of the bytes that it is decoding. */
#pragma once

#include <pb.h>

#include "ncu/report.h"

/* A field that is not repeated has only `last`. */
struct wire_field {
    struct bytes last;
    vec_bytes all;
};

bool wire_callback(pb_istream_t *input, pb_ostream_t *output, const pb_field_t *field);

/* `message` is zeroed. Release it whether or not this succeeds, if it has repeated fields. */
bool wire_decode(struct bytes bytes, const pb_msgdesc_t *type, void *message);
void wire_release(const pb_msgdesc_t *type, void *message);

/* The caller frees the bytes. */
struct bytes wire_encode(const pb_msgdesc_t *type, const void *message);

/* A copy, to be freed. */
char *wire_text(struct wire_field field);

static inline struct wire_field wire_of(const char *text)
{
    return (struct wire_field){.last = {(const uint8_t *)text, text ? strlen(text) : 0}};
}
