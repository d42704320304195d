#include "nsys/python_payload.h"

#include <endian.h>

enum { FRAME_BYTES = 24 };

/* Those of nsys since 2025, of 2024 and of 2023. Only the right one's frames end with the payload.
 */
static const struct layout {
    size_t count_at;
    size_t frames_at;
} layouts[] = {{44, 48}, {40, 48}, {36, 40}};

enum python_domain python_domain_named(const char *name, size_t length)
{
    static const char *const names[] = {[DOMAIN_OF_SAMPLES] = PYTHON_SAMPLE_DOMAIN,
                                        [DOMAIN_OF_OLD_SAMPLES] = OLD_PYTHON_SAMPLE_DOMAIN};
    for (enum python_domain domain = DOMAIN_OF_SAMPLES; domain < LENGTH(names); domain++)
        if (length == strlen(names[domain]) && !memcmp(name, names[domain], length))
            return domain;
    return DOMAIN_OF_OTHER;
}

static uint64_t number_at(const unsigned char *bytes, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return le64toh(number);
}

static const struct layout *layout_of(const unsigned char *bytes, size_t size)
{
    for (const struct layout *own = layouts; own < layouts + LENGTH(layouts); own++)
        if (size > own->frames_at &&
            size - own->frames_at == number_at(bytes + own->count_at, 4) * FRAME_BYTES)
            return own;
    return NULL;
}

bool python_payload_decode(struct python_payload *payload, const void *bytes, size_t size)
{
    const unsigned char *start = bytes;
    const struct layout *layout = layout_of(start, size);
    payload->frames.count = 0;
    if (!layout)
        return false;
    for (const unsigned char *at = start + layout->frames_at; at < start + size;
         at += FRAME_BYTES) {
        uint64_t line = number_at(at + 16, 4);
        vec_push(&payload->frames,
                 (struct python_frame){(int64_t)number_at(at, 8), (int64_t)number_at(at + 8, 8),
                                       line > INT32_MAX ? 0 : (int64_t)line});
    }
    return true;
}
