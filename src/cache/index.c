/*
 * A profile's columns as one file, which is mapped and not parsed: a header with the profile's
 * path, a table of extents, and the columns.
 *
 * Opening checks the header and the table, and not the columns. For those there is the seal: a
 * second file with the index's inode, size and change time, which no write can leave as they were.
 * Only where the seal does not match is the checksum of the columns computed.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stddef.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "cache/files.h"
#include "trace/columns.h"

enum { ALIGNMENT = 64, CHUNK_BYTES = 1 << 20, SYNC_BYTES = 8 << 20, LONGEST_PATH = 4096 };

static const char magic[16] = "nsyscope index\n";

struct header {
    char magic[16];
    uint64_t front_checksum; /* of the rest of the header and the table */
    uint64_t columns_checksum;
    struct index_key { /* an index is of use only where all of this is as it would be now */
        char layout[64];
        char content[40];
        int64_t source[4];
        char source_path[LONGEST_PATH];
    } key;
    uint64_t size;
    uint64_t gpus;
    uint64_t columns;
    struct profile_facts facts;
};

struct extent {
    uint64_t offset;
    uint64_t count;
};

static size_t aligned(size_t offset)
{
    return (offset + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t front_size(size_t columns)
{
    return aligned(sizeof(struct header) + columns * sizeof(struct extent));
}

static uint64_t front_checksum(const struct header *header)
{
    size_t skipped = offsetof(struct header, columns_checksum);
    return XXH3_64bits((const char *)header + skipped, front_size(header->columns) - skipped);
}

/* Named for the profile's path, so that a profile that changes replaces its own index. */
static char *index_path(const char *profile_path, const struct identity *identity,
                        struct index_key *key)
{
    char *folder = file_user_path(FOLDER_CACHE, "indexes");
    char *full = realpath(profile_path, NULL);
    char *path = folder && full ? memory_format("%s/%016" PRIx64 ".index", folder,
                                                (uint64_t)XXH3_64bits(full, strlen(full)))
                                : NULL;
    *key = (struct index_key){.source = {identity->size, identity->modified_ns,
                                         identity->changed_ns, (int64_t)identity->inode}};
    snprintf(key->layout, sizeof key->layout, "%s/%zu/%zu", profile_layout_id,
             sizeof(struct header), sizeof(void *));
    snprintf(key->content, sizeof key->content, "%s", identity->content);
    snprintf(key->source_path, sizeof key->source_path, "%s", full ? full : "");
    free(full);
    free(folder);
    return path;
}

static char *seal_text(const struct stat *status)
{
    return memory_format("%llu %lld %lld.%09ld\n", (unsigned long long)status->st_ino,
                         (long long)status->st_size, (long long)status->st_ctim.tv_sec,
                         status->st_ctim.tv_nsec);
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* A seal must be younger than the index, since a write within one tick leaves no trace. */
static bool is_sealed(const char *seal, const struct stat *status)
{
    struct buffer text = {0};
    struct stat own;
    char *expected = seal_text(status);
    bool matches = file_read(seal, LONGEST_PATH, &text, ERROR_IGNORED) &&
                   !strcmp(buffer_text(&text), expected) && stat(seal, &own) == 0 &&
                   is_later(own.st_ctim, status->st_ctim);
    buffer_free(&text);
    free(expected);
    return matches;
}

static void put_seal(const char *seal, const struct stat *status)
{
    enum { MOST_TICKS = 12 };
    char *text = seal_text(status);
    int descriptor = open(seal, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool written = descriptor >= 0 && write(descriptor, text, strlen(text)) > 0;
    for (int tick = 0; written && tick < MOST_TICKS && !is_sealed(seal, status); tick++) {
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND_NS}, NULL);
        futimens(descriptor, NULL);
    }
    if (descriptor >= 0)
        close(descriptor);
    free(text);
}

static bool check_columns(struct mapping *mapping)
{
    char *seal = memory_format("%s" SEAL_SUFFIX, mapping->path);
    struct stat status;
    bool known = fstat(mapping->descriptor, &status) == 0;
    bool sealed = known && is_sealed(seal, &status);
    bool intact = sealed || (known && mapping_is_intact(mapping));
    if (sealed)
        utimensat(AT_FDCWD, seal, NULL, 0);
    else if (intact)
        put_seal(seal, &status);
    free(seal);
    return intact;
}

static bool check_front(const struct mapping *mapping, const struct index_key *wanted)
{
    const struct header *header = (const void *)mapping->bytes;
    return mapping->size >= sizeof *header && !memcmp(header->magic, magic, sizeof magic) &&
           !memcmp(&header->key, wanted, sizeof *wanted) && header->size == mapping->size &&
           header->columns < mapping->size && header->gpus < header->columns &&
           front_size(header->columns) <= mapping->size &&
           header->front_checksum == front_checksum(header);
}

static bool attach_columns(struct profile *profile, const struct mapping *mapping)
{
    const struct header *header = (const void *)mapping->bytes;
    const struct extent *extents = (const void *)(header + 1);
    profile->facts = header->facts;
    profile->gpus.count = header->gpus;
    profile->overlays = memory_zeroed(header->gpus, sizeof *profile->overlays);
    vec_columns columns = profile_columns(profile);
    bool fits = columns.count == header->columns;
    for (size_t i = 0; fits && i < columns.count; i++) {
        struct extent extent = extents[i];
        fits = extent.offset % ALIGNMENT == 0 && extent.offset <= mapping->size &&
               extent.count <= (mapping->size - extent.offset) / columns.at[i].item_size;
        if (fits)
            column_set(columns.at[i],
                       (struct any_vec){mapping->bytes + extent.offset, extent.count, 0});
    }
    fits = fits && profile->gpus.count == header->gpus;
    profile->gpus.count = header->gpus;
    vec_free(&columns);
    return fits;
}

struct profile *index_open(const struct input_format *format, const char *profile_path,
                           const struct identity *identity)
{
    struct index_key wanted;
    char *path = index_path(profile_path, identity, &wanted);
    struct mapping *mapping = path ? mapping_open(path) : NULL;
    free(path);
    if (!mapping || !check_front(mapping, &wanted)) {
        mapping_close(mapping);
        return NULL;
    }
    const struct header *header = (const void *)mapping->bytes;
    struct profile *profile = profile_new(format, profile_path);
    profile->mapping = mapping;
    profile->identity = *identity;
    mapping->checked_from = front_size(header->columns);
    mapping->checksum = header->columns_checksum;
    if (!attach_columns(profile, mapping) || !check_columns(mapping)) {
        profile_free(profile);
        return NULL;
    }
    mapping_guard(mapping);
    return profile;
}

char *index_source(const char *index_path)
{
    struct mapping *mapping = mapping_open(index_path);
    const struct header *header =
        mapping && mapping->size >= sizeof *header ? (const void *)mapping->bytes : NULL;
    char *source = header && !memcmp(header->magic, magic, sizeof magic)
                       ? memory_text_part(header->key.source_path, LONGEST_PATH)
                       : NULL;
    mapping_close(mapping);
    return source;
}

static bool write_columns(FILE *stream, const vec_columns *columns, uint64_t *checksum,
                          const struct progress *progress)
{
    static const char padding[ALIGNMENT];
    XXH3_state_t *hash = XXH3_createState();
    if (!hash)
        memory_exhausted();
    XXH3_64bits_reset(hash);
    bool going = true;
    size_t unsynced = 0;
    vec_each (column, columns) {
        struct any_vec vec = column_get(*column);
        size_t size = vec.count * column->item_size;
        for (size_t at = 0; going && at < aligned(size);) {
            const char *bytes = at < size ? (const char *)vec.at + at : padding;
            size_t chunk = at < size ? MIN(size - at, (size_t)CHUNK_BYTES) : aligned(size) - size;
            XXH3_64bits_update(hash, bytes, chunk);
            going = fwrite(bytes, 1, chunk, stream) == chunk && !progress_cancelled(progress);
            at += chunk;
            /* A sync cannot be interrupted, so each is kept short for the sake of quitting. */
            if (going && (unsynced += chunk) >= SYNC_BYTES) {
                going = fflush(stream) == 0 && fdatasync(fileno(stream)) == 0;
                unsynced = 0;
            }
        }
    }
    *checksum = XXH3_64bits_digest(hash);
    XXH3_freeState(hash);
    return going;
}

static bool write_file(const char *path, struct header *header, const vec_columns *columns,
                       const struct progress *progress)
{
    struct draft draft;
    size_t front = front_size(columns->count);
    if (!draft_open(&draft, path, 0600, ERROR_IGNORED))
        return false;
    bool written = fseek(draft.stream, (long)front, SEEK_SET) == 0 &&
                   write_columns(draft.stream, columns, &header->columns_checksum, progress);
    header->front_checksum = front_checksum(header);
    written = written && fseek(draft.stream, 0, SEEK_SET) == 0 &&
              fwrite(header, front, 1, draft.stream) == 1 && draft_commit(&draft, ERROR_IGNORED);
    draft_discard(&draft);
    return written;
}

void index_write(const struct profile *profile, const struct progress *progress)
{
    struct profile copy = *profile; /* for its columns to be listed; none is changed */
    vec_columns columns = profile_columns(&copy);
    struct header *header = memory_zeroed(front_size(columns.count), 1);
    struct extent *extents = (void *)(header + 1);
    char *path = index_path(profile->path, &profile->identity, &header->key);
    memcpy(header->magic, magic, sizeof magic);
    header->size = front_size(columns.count);
    header->gpus = profile->gpus.count;
    header->columns = columns.count;
    header->facts = profile->facts;
    for (size_t i = 0; i < columns.count; i++) {
        extents[i] = (struct extent){header->size, column_get(columns.at[i]).count};
        header->size += aligned(extents[i].count * columns.at[i].item_size);
    }

    char *folder = path ? file_folder(path) : NULL;
    struct stat status;
    if (path && cache_remove(&(struct cache_entry){.path = path}, ERROR_IGNORED) &&
        cache_make_room(folder, (int64_t)header->size) &&
        write_file(path, header, &columns, progress) && stat(path, &status) == 0) {
        char *seal = memory_format("%s" SEAL_SUFFIX, path);
        put_seal(seal, &status);
        free(seal);
    }
    free(folder);
    free(path);
    free(header);
    vec_free(&columns);
}
