/* Knowing a large file again without reading all of it. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { ID_TEXT_SIZE = 33 }; /* 128 bits in hexadecimal, and a NUL */

struct identity {
    /*
     * A hash of the size and of samples from all over the file, in hexadecimal. It survives a move
     * or a copy. Equal ids are strong evidence of equal files, not proof. Sessions store it, so
     * the way that it is computed never changes.
     */
    char content[ID_TEXT_SIZE];
    int64_t size;
    int64_t modified_ns;
    int64_t changed_ns;
    uint64_t inode;
    bool is_settled; /* the last change was so long ago that another would alter `changed_ns` */
};

bool identity_read(struct identity *identity, const char *path, struct error *error);

/* Brings an identity up to date, and hashes only if the file may have changed. It may be zeroed. */
bool identity_refresh(struct identity *identity, const char *path, struct error *error);

/* Fails where the content is no longer that of `known`. */
bool identity_check(const struct identity *known, const char *path, struct error *error);

/* An id of the same form for bytes in memory. Sessions store these too. */
void identity_of_bytes(char id[ID_TEXT_SIZE], const void *bytes, size_t size);

/* Whether it is the very same file, unchanged. */
bool identity_equals(const struct identity *a, const struct identity *b);

/* Whether the sizes and the sampled hashes agree, whatever the times and the inode. */
bool identity_has_same_content(const struct identity *a, const struct identity *b);
