#include "wire.h"

static void *allocate(void *context, size_t size)
{
    (void)context;
    return memory_resize(NULL, size, 1);
}

static void release(void *context, void *block)
{
    (void)context;
    free(block);
}

/* With the library's own allocator, a lack of memory would read as a corrupt message. */
#define ALLOCATOR (&(ProtobufCAllocator){allocate, release, NULL})

void *wire_decode(struct bytes bytes, const ProtobufCMessageDescriptor *type)
{
    return protobuf_c_message_unpack(type, ALLOCATOR, bytes.size, bytes.at);
}

void wire_free(void *message)
{
    if (message)
        protobuf_c_message_free_unpacked(message, ALLOCATOR);
}

ProtobufCBinaryData wire_encode(const void *message)
{
    uint8_t *bytes = memory_resize(NULL, protobuf_c_message_get_packed_size(message), 1);
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, bytes), bytes};
}

struct bytes wire_view(struct bytes *rest, ProtobufCBinaryData field)
{
    /* For a long needle, memmem() takes longer to prepare than to search. */
    enum { HEAD = 16 };
    const uint8_t *end = rest->at + rest->size;
    const uint8_t *at = rest->at;
    while (field.len && memcmp(at, field.data, field.len) != 0)
        at = memmem(at + 1, (size_t)(end - at - 1), field.data, MIN(field.len, (size_t)HEAD));
    *rest = (struct bytes){at + field.len, (size_t)(end - at) - field.len};
    return (struct bytes){at, field.len};
}
