/*
 * Copies a value to bytes or back, by one list of its parts for both ways. The bytes are as they
 * lie in memory, so only the build that wrote them can read them.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

struct packer {
    struct buffer bytes;
    bool is_reading;
    size_t at; /* in `bytes`, while reading */
};

/* Reading past the end gives zeros. */
void pack_bytes(struct packer *packer, void *part, size_t size);

/* Returns `count`; or while reading, the one that was written in its place. */
size_t pack_count(struct packer *packer, size_t count);

/* Reading does not free what the part held. A text may be NULL. */
void pack_text(struct packer *packer, char **text);
void pack_buffer(struct packer *packer, struct buffer *buffer);

#define pack_value(packer, value) pack_bytes(packer, value, sizeof *(value))

/* While reading, the vector must be empty. */
#define pack_vec(packer, v)                                                     \
    ((v)->count = pack_count(packer, (v)->count),                               \
     (packer)->is_reading && (v)->count ? vec_reserve(v, (v)->count) : (void)0, \
     pack_bytes(packer, (v)->at, (v)->count * sizeof *(v)->at))
