#include "wire.h"

#include <pb_common.h>
#include <pb_decode.h>
#include <pb_encode.h>

static _Thread_local struct bytes decoding;

static bool put(pb_ostream_t *output, const pb_field_t *field, struct bytes bytes)
{
    return pb_encode_tag_for_field(output, field) && pb_encode_string(output, bytes.at, bytes.size);
}

bool wire_callback(pb_istream_t *input, pb_ostream_t *output, const pb_field_t *field)
{
    struct wire_field *own = field->pData;
    if (output) {
        bool written = !own->last.at || put(output, field, own->last);
        vec_each (each, &own->all)
            written = written && put(output, field, *each);
        return written;
    }
    /* A number in the place of a string is handed over in a copy, which does not last. */
    struct bytes bytes = {input->state, input->bytes_left};
    if ((uintptr_t)bytes.at - (uintptr_t)decoding.at <= decoding.size) {
        own->last = bytes;
        if (PB_HTYPE(field->type) == PB_HTYPE_REPEATED)
            vec_push(&own->all, bytes);
    }
    return pb_read(input, NULL, input->bytes_left);
}

bool wire_decode(struct bytes bytes, const pb_msgdesc_t *type, void *message)
{
    pb_istream_t input = pb_istream_from_buffer(bytes.at, bytes.size);
    decoding = bytes;
    return pb_decode_ex(&input, type, message, PB_DECODE_NOINIT);
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as report.proto nests */
void wire_release(const pb_msgdesc_t *type, void *message)
{
    pb_field_iter_t field;
    for (bool more = pb_field_iter_begin(&field, type, message); more;
         more = pb_field_iter_next(&field)) {
        struct wire_field *own = field.pData;
        if (PB_ATYPE(field.type) == PB_ATYPE_CALLBACK)
            vec_free(&own->all);
        else if (PB_LTYPE_IS_SUBMSG(field.type))
            wire_release(field.submsg_desc, field.pData);
    }
}

static bool add_bytes(pb_ostream_t *output, const pb_byte_t *bytes, size_t count)
{
    buffer_add_bytes(output->state, (const char *)bytes, count);
    return true;
}

struct bytes wire_encode(const pb_msgdesc_t *type, const void *message)
{
    struct buffer out = {0};
    pb_ostream_t output = {.callback = add_bytes, .state = &out, .max_size = SIZE_MAX};
    pb_encode(&output, type, message);
    return (struct bytes){(const uint8_t *)buffer_take(&out), output.bytes_written};
}

char *wire_text(struct wire_field field)
{
    return memory_text_part(field.last.size ? (const char *)field.last.at : "", field.last.size);
}
