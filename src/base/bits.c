#include "base/bits.h"

static uint64_t word_within(const uint64_t *bits, uint32_t word, uint32_t from, uint32_t to)
{
    return bits[word] & bits_mask(word, from, to);
}

void bits_set_run(uint64_t *bits, uint32_t from, uint32_t to)
{
    for (uint32_t word = from / 64; from < to && word <= (to - 1) / 64; word++)
        bits[word] |= bits_mask(word, from, to);
}

uint32_t bits_first(const uint64_t *bits, uint32_t from, uint32_t to)
{
    if (from >= to || !bits)
        return from < to ? from : NONE;
    for (uint32_t word = from / 64; word <= (to - 1) / 64; word++) {
        uint64_t value = bits[word] ? word_within(bits, word, from, to) : 0;
        if (value)
            return word * 64 + (uint32_t)__builtin_ctzll(value);
    }
    return NONE;
}

uint32_t bits_last(const uint64_t *bits, uint32_t from, uint32_t to)
{
    if (from >= to || !bits)
        return from < to ? to - 1 : NONE;
    for (uint32_t word = (to - 1) / 64 + 1; word-- > from / 64;) {
        uint64_t value = bits[word] ? word_within(bits, word, from, to) : 0;
        if (value)
            return word * 64 + 63 - (uint32_t)__builtin_clzll(value);
    }
    return NONE;
}

uint32_t bits_count(const uint64_t *bits, uint32_t from, uint32_t to)
{
    if (from >= to || !bits)
        return from < to ? to - from : 0;
    uint32_t count = 0;
    for (uint32_t word = from / 64; word <= (to - 1) / 64; word++)
        count += (uint32_t)__builtin_popcountll(word_within(bits, word, from, to));
    return count;
}
