/*
 * A SQLite database as numbered pages, read with pread() as https://sqlite.org/fileformat2.html
 * lays them out. Nothing is mapped, so a file that shrinks gives an error and not a signal. Many
 * threads may read one at once.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

struct page_file {
    int descriptor;
    const char *path;
    const char *name;   /* for messages */
    struct stat opened; /* as it was then */
    uint32_t page_size;
    uint32_t usable_size; /* of a page, without the bytes that extensions reserve */
    uint32_t pages;
    bool is_utf8;
    _Atomic(uint64_t) *claimed; /* a bit for each page */
};

/* Close it whether or not this succeeds. A file that is no database has no pages. */
bool page_file_open(struct page_file *file, const char *path, const char *name,
                    struct error *error);
void page_file_close(struct page_file *file);

/* Pages count from 1. Page 1 holds the schema, and so is refused like one past the end. */
bool page_file_read(const struct page_file *file, uint32_t first, uint32_t count, uint8_t *bytes,
                    struct error *error);

/* A page has one use, so a second claim of it fails. The page must have been read. */
bool page_file_claim(const struct page_file *file, uint32_t page, struct error *error);

/* Fails where the file has been written to, or another has taken its path. */
bool page_file_check_unchanged(const struct page_file *file, struct error *error);

/* Reports a corrupt file, and returns false. `fault` goes on from "page 12". */
bool page_file_damaged(const struct page_file *file, uint32_t page, const char *fault,
                       struct error *error);

static inline uint32_t big_endian_16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static inline uint32_t big_endian_32(const uint8_t *bytes)
{
    return big_endian_16(bytes) << 16 | big_endian_16(bytes + 2);
}
