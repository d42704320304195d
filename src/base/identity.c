#include "base/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/duration.h"
#include "base/file.h"

/* A file of up to 8 MiB is hashed whole. */
enum { SAMPLES = 128, SAMPLE_BYTES = 64 * 1024 };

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

bool identity_equals(const struct identity *a, const struct identity *b)
{
    return identity_has_same_content(a, b) && a->modified_ns == b->modified_ns &&
           a->changed_ns == b->changed_ns && a->inode == b->inode;
}

bool identity_read(struct identity *identity, const char *path, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    XXH128_hash_t hash;
    bool read = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
                hash_samples(descriptor, status.st_size, &hash);
    if (read) {
        *identity = (struct identity){.size = status.st_size,
                                      .modified_ns = nanoseconds(status.st_mtim),
                                      .changed_ns = nanoseconds(status.st_ctim),
                                      .inode = status.st_ino};
        spell(identity->content, hash);
    } else {
        file_failed(error, "read", path);
    }
    if (descriptor >= 0)
        close(descriptor);
    return read;
}

bool identity_hash_whole(const char *path, uint64_t *hash)
{
    char block[1 << 16];
    FILE *file = fopen(path, "rbe");
    *hash = 0;
    if (!file)
        return false;
    for (size_t size = 0; (size = fread(block, 1, sizeof block, file));)
        *hash = XXH3_64bits_withSeed(block, size, *hash);
    bool is_whole = !ferror(file);
    fclose(file);
    return is_whole;
}
