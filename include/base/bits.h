/* Sets of small numbers, one bit each. */
#pragma once

#include <stdbool.h>

#include "base/number.h"
#include "base/vec.h"

typedef VEC(uint64_t) vec_bits;

/* They are all clear. */
static inline vec_bits bits_new(size_t count)
{
    size_t words = count / 64 + 1;
    return (vec_bits){memory_zeroed(words, sizeof(uint64_t)), words, words};
}

static inline void bits_set(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

/* The bits of word number `word` from `from` up to, and without, `to`, which is above it. */
static inline uint64_t bits_mask(uint32_t word, uint32_t from, uint32_t to)
{
    return (word == from / 64 ? UINT64_MAX << from % 64 : UINT64_MAX) &
           (word == (to - 1) / 64 ? UINT64_MAX >> (63 - (to - 1) % 64) : UINT64_MAX);
}

void bits_set_run(uint64_t *bits, uint32_t from, uint32_t to);

/* Here and below, NULL stands for the set of everything. */
static inline bool bits_has(const uint64_t *bits, size_t index)
{
    return !bits || (bits[index / 64] >> (index % 64) & 1);
}

/* The first or last member from `from` up to, and without, `to`; or NONE. */
uint32_t bits_first(const uint64_t *bits, uint32_t from, uint32_t to);
uint32_t bits_last(const uint64_t *bits, uint32_t from, uint32_t to);

uint32_t bits_count(const uint64_t *bits, uint32_t from, uint32_t to);
