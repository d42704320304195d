#include "base/identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/duration.h"
#include "base/file.h"

/* A file of up to 8 MiB is hashed whole. */
enum { SAMPLES = 128, SAMPLE_BYTES = 64 * 1024 };

/* Lustre keeps times in whole seconds, and FAT in steps of two. */
enum { COARSEST_TICK_S = 2 };

static bool hash_samples(int descriptor, int64_t size, XXH128_hash_t *hash)
{
    char *block = memory_zeroed(SAMPLE_BYTES, 1);
    int64_t samples = MIN((size + SAMPLE_BYTES - 1) / SAMPLE_BYTES, SAMPLES);
    bool whole = size <= (int64_t)SAMPLES * SAMPLE_BYTES;
    ssize_t got = 0;
    *hash = (XXH128_hash_t){(uint64_t)size, 0};
    for (int64_t i = 0; i < samples && got >= 0; i++) {
        int64_t offset = whole              ? i * SAMPLE_BYTES
                         : i + 1 == samples ? size - SAMPLE_BYTES
                                            : size / samples * i;
        got = pread(descriptor, block, SAMPLE_BYTES, offset);
        *hash = XXH3_128bits_withSeed(block, (size_t)MAX(got, 0), hash->low64 ^ hash->high64);
    }
    free(block);
    return got >= 0;
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec);
}

static void spell(char text[ID_TEXT_SIZE], XXH128_hash_t hash)
{
    snprintf(text, ID_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, (uint64_t)hash.high64,
             (uint64_t)hash.low64);
}

void identity_of_bytes(char id[ID_TEXT_SIZE], const void *bytes, size_t size)
{
    spell(id, XXH3_128bits(bytes, size));
}

bool identity_has_same_content(const struct identity *a, const struct identity *b)
{
    return !strcmp(a->content, b->content) && a->size == b->size;
}

static bool has_same_status(const struct identity *a, const struct identity *b)
{
    return a->size == b->size && a->modified_ns == b->modified_ns &&
           a->changed_ns == b->changed_ns && a->inode == b->inode;
}

bool identity_equals(const struct identity *a, const struct identity *b)
{
    return identity_has_same_content(a, b) && has_same_status(a, b);
}

static bool refresh_from(struct identity *identity, int descriptor)
{
    struct stat status;
    XXH128_hash_t hash;
    if (fstat(descriptor, &status) != 0)
        return false;
    struct identity now = {.size = status.st_size,
                           .modified_ns = nanoseconds(status.st_mtim),
                           .changed_ns = nanoseconds(status.st_ctim),
                           .inode = status.st_ino,
                           .is_settled = status.st_ctim.tv_sec < time(NULL) - COARSEST_TICK_S};
    if (identity->is_settled && has_same_status(identity, &now))
        return true;
    if (!hash_samples(descriptor, status.st_size, &hash))
        return false;
    spell(now.content, hash);
    *identity = now;
    return true;
}

/* Opening a file, unlike stat(), makes an NFS client ask the server for its times. */
bool identity_refresh(struct identity *identity, const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_read = descriptor >= 0 && refresh_from(identity, descriptor);
    if (!is_read)
        file_failed(error, "read", path);
    if (descriptor >= 0)
        close(descriptor);
    return is_read;
}

bool identity_read(struct identity *identity, const char *path, struct error *error)
{
    *identity = (struct identity){0};
    return identity_refresh(identity, path, error);
}

bool identity_check(const struct identity *known, const char *path, struct error *error)
{
    struct identity now = *known;
    return identity_refresh(&now, path, error) &&
           (identity_has_same_content(&now, known) ||
            error_failed(error, "%s has changed since it was opened; open it again", path));
}
