/* A memo's file is its bytes and then a checksum, whose seed stands for all that it depends on. */
#include "cache/memo.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/file.h"
#include "cache/files.h"

/* Named for the paths, so that files that change replace their own memo. NULL without a cache. */
static char *memo_path(const struct trace *trace, const char *topic, uint64_t *seed)
{
    struct buffer key = buffer_of(topic);
    vec_each (profile, &trace->profiles) {
        char *full = realpath((*profile)->path, NULL);
        buffer_format(&key, "\n%s", full ? full : "");
        free(full);
    }
    uint64_t name = XXH3_64bits(key.at, key.count);
    buffer_format(&key, "\n%s", memo_code_id);
    vec_each (each, &trace->profiles) {
        const struct identity *file = &(*each)->identity;
        buffer_format(&key, "\n%s %" PRId64 " %" PRId64 " %" PRIu64 " %" PRIu64, file->content,
                      file->modified_ns, file->changed_ns, file->inode,
                      (*each)->facts.family_rules);
    }
    *seed = XXH3_64bits(key.at, key.count);
    buffer_free(&key);
    return file_user_path(FOLDER_CACHE, short_text_of(MEMO_FOLDER "/%016" PRIx64, name).text);
}

bool memo_read(struct packer *packer, const struct trace *trace, const char *topic)
{
    uint64_t seed = 0;
    uint64_t checksum = 0;
    char *path = memo_path(trace, topic, &seed);
    struct buffer *bytes = &packer->bytes;
    *packer = (struct packer){.is_reading = true};
    bool is_read =
        path && file_read(path, INT32_MAX, bytes, ERROR_IGNORED) && bytes->count >= sizeof checksum;
    if (is_read) {
        bytes->count -= sizeof checksum;
        memcpy(&checksum, bytes->at + bytes->count, sizeof checksum);
        is_read = checksum == XXH3_64bits_withSeed(bytes->at, bytes->count, seed);
    }
    if (is_read)
        utimensat(AT_FDCWD, path, NULL, 0);
    else
        buffer_free(bytes);
    free(path);
    return is_read;
}

void memo_write(const struct packer *packer, const struct trace *trace, const char *topic)
{
    const struct buffer *bytes = &packer->bytes;
    uint64_t seed = 0;
    char *path = memo_path(trace, topic, &seed);
    char *folder = path ? file_folder(path) : NULL;
    uint64_t checksum = XXH3_64bits_withSeed(bytes->at, bytes->count, seed);
    struct draft draft;
    if (path && cache_make_room(folder, (int64_t)bytes->count) &&
        draft_open(&draft, path, 0600, ERROR_IGNORED)) {
        draft.skips_sync = true; /* the checksum shows what a crash has lost */
        fwrite(bytes->at, 1, bytes->count, draft.stream);
        fwrite(&checksum, sizeof checksum, 1, draft.stream);
        draft_commit(&draft, ERROR_IGNORED);
    }
    free(folder);
    free(path);
}
