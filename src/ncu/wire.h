/* protobuf-c's messages, from bytes and to them. */
#pragma once

#include "ncu/report.h"
#include "report.pb-c.h"

/* NULL where the bytes are no such message. It holds copies, until wire_free(). */
void *wire_decode(struct bytes bytes, const ProtobufCMessageDescriptor *type);

/* Takes NULL too. */
void wire_free(void *message);

/* The caller frees the bytes. */
ProtobufCBinaryData wire_encode(const void *message);

static inline struct bytes wire_bytes(ProtobufCBinaryData field)
{
    return (struct bytes){field.data, field.len};
}

/*
 * A decoded field as a view of the file, which outlasts its message. The field must come from
 * `rest`, which goes on after it, so the fields of a message take one pass in all.
 */
struct bytes wire_view(struct bytes *rest, ProtobufCBinaryData field);
