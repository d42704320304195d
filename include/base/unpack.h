/* Reads a file from start to end, whether it is plain or packed with gzip or zstd. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* More than this is refused, as a small file can unpack to any size. */
#define MOST_UNPACKED_BYTES INT64_C(256000000000)

struct unpacker;

/* By the first four bytes of a file. */
bool unpack_is_needed(const unsigned char *head);

/* NULL on failure. The path must outlive it. */
struct unpacker *unpacker_open(const char *path, struct error *error);
void unpacker_close(struct unpacker *unpacker);

/* Replaces the content of `out` with up to `most` bytes. It is empty at the end of the file. */
bool unpacker_read(struct unpacker *unpacker, struct buffer *out, size_t most, struct error *error);

/* How much of the file itself has been read. */
int64_t unpacker_offset(const struct unpacker *unpacker);

/* At the end: whether the packed data stopped short. */
bool unpacker_is_truncated(const struct unpacker *unpacker);

/* The first bytes of the content, as far as they can be read. */
struct buffer unpack_start(const char *path, size_t most);
