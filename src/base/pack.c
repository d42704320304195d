#include "base/pack.h"

void pack_bytes(struct packer *packer, void *part, size_t size)
{
    if (!size)
        return;
    if (!packer->is_reading) {
        buffer_add_bytes(&packer->bytes, part, size);
    } else if (size <= packer->bytes.count - packer->at) {
        memcpy(part, packer->bytes.at + packer->at, size);
        packer->at += size;
    } else {
        memset(part, 0, size);
    }
}

size_t pack_count(struct packer *packer, size_t count)
{
    pack_value(packer, &count);
    return count;
}

void pack_text(struct packer *packer, char **text)
{
    size_t size = pack_count(packer, !packer->is_reading && *text ? strlen(*text) + 1 : 0);
    if (packer->is_reading)
        *text = size ? memory_zeroed(size, 1) : NULL;
    pack_bytes(packer, *text, size);
}

void pack_buffer(struct packer *packer, struct buffer *buffer)
{
    char *text = buffer->at;
    pack_text(packer, &text);
    if (!packer->is_reading)
        return;
    *buffer = text ? buffer_of(text) : (struct buffer){0};
    free(text);
}
