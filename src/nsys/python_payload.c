#include "nsys/python_payload.h"

#include <endian.h>

enum { COUNT_AT = 44, FRAMES_AT = 48, FRAME_BYTES = 24 };

static uint64_t number_at(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return le64toh(number);
}

bool python_payload_decode(struct python_payload *payload, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    payload->frames.count = 0;
    uint64_t count = size < FRAMES_AT ? 0 : number_at(at + COUNT_AT, 4);
    if (!count || count > (size - FRAMES_AT) / FRAME_BYTES)
        return false;
    for (at += FRAMES_AT; count--; at += FRAME_BYTES) {
        uint64_t line = number_at(at + 16, 4);
        vec_push(&payload->frames,
                 (struct python_frame){(int64_t)number_at(at, 8), (int64_t)number_at(at + 8, 8),
                                       line > INT32_MAX ? 0 : (int64_t)line});
    }
    return true;
}
