/* The payload of a Python sample. */
#include "fuzz.h"
#include "nsys/python_payload.h"

void fuzz_payload(const uint8_t *bytes, size_t size)
{
    struct python_payload payload = {0};
    bool is_stack = python_payload_decode(&payload, bytes, size);
    fuzz_require(is_stack == (payload.frames.count > 0),
                 "a stack has frames, and nothing else has");
    fuzz_require(payload.frames.count * 24 <= size, "each frame comes from the payload's bytes");
    vec_each (frame, &payload.frames)
        fuzz_require(frame->line >= 0 && frame->line <= INT32_MAX, "a line fits its column");
    vec_free(&payload.frames);
}
