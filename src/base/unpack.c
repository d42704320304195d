#include "base/unpack.h"

#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "base/number.h"

enum { PACKED_BLOCK = 128 * 1024 };

/* zlib passes on what is not gzip, so zstd's data comes through it too. */
struct unpacker {
    const char *path;
    gzFile file;
    ZSTD_DStream *zstd; /* NULL for any other file */
    ZSTD_inBuffer packed;
    bool is_in_frame;
    bool ends_early; /* since 1.3.2, zlib forgets that at the next read */
    int64_t unpacked_bytes;
    unsigned char block[PACKED_BLOCK];
};

static bool is_zstd(const unsigned char *head)
{
    /* pzstd begins with a frame that is to be skipped. */
    return !memcmp(head, "\x28\xb5\x2f\xfd", 4) ||
           ((head[0] & 0xf0) == 0x50 && !memcmp(head + 1, "\x2a\x4d\x18", 3));
}

bool unpack_is_needed(const unsigned char *head)
{
    return !memcmp(head, "\x1f\x8b", 2) || is_zstd(head);
}

struct unpacker *unpacker_open(const char *path, struct error *error)
{
    unsigned char head[4] = {0};
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        file_failed(error, "open", path);
        return NULL;
    }
    struct unpacker *unpacker = memory_zeroed(1, sizeof *unpacker);
    unpacker->path = path;
    unpacker->file = file;
    gzbuffer(file, PACKED_BLOCK);
    gzread(file, head, sizeof head);
    gzrewind(file);
    unpacker->zstd = is_zstd(head) ? ZSTD_createDStream() : NULL;
    return unpacker;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    gzclose(unpacker->file);
    ZSTD_freeDStream(unpacker->zstd);
    free(unpacker);
}

static bool read_bytes(struct unpacker *unpacker, void *to, size_t most, size_t *count,
                       struct error *error)
{
    int outcome = Z_OK;
    int got = gzread(unpacker->file, to, (unsigned)most);
    *count = (size_t)MAX(got, 0);
    gzerror(unpacker->file, &outcome);
    unpacker->ends_early |= outcome == Z_BUF_ERROR;
    if (got >= 0)
        return true;
    if (outcome == Z_ERRNO)
        return file_failed(error, "read", unpacker->path);
    error_set(error, ERROR_FAILED, "%s is damaged, so what it unpacks to may be wrong",
              unpacker->path);
    return error_hint(error, "copy it again; or unpack what is left with gzip -dc, and open that");
}

static bool read_zstd(struct unpacker *unpacker, ZSTD_outBuffer *out, struct error *error)
{
    ZSTD_inBuffer *in = &unpacker->packed;
    while (out->pos < out->size) {
        if (in->pos == in->size) {
            *in = (ZSTD_inBuffer){unpacker->block, 0, 0};
            if (!read_bytes(unpacker, unpacker->block, PACKED_BLOCK, &in->size, error))
                return false;
        }
        size_t before = out->pos;
        size_t hint = ZSTD_decompressStream(unpacker->zstd, out, in);
        if (ZSTD_isError(hint))
            return error_failed(error, "zstd cannot unpack %s: %s", unpacker->path,
                                ZSTD_getErrorName(hint));
        if (!in->size && out->pos == before)
            break;
        unpacker->is_in_frame = hint != 0;
    }
    return true;
}

bool unpacker_read(struct unpacker *unpacker, struct buffer *out, size_t most, struct error *error)
{
    vec_reserve(out, most + 1);
    ZSTD_outBuffer filled = {out->at, most, 0};
    bool is_read = unpacker->zstd ? read_zstd(unpacker, &filled, error)
                                  : read_bytes(unpacker, out->at, most, &filled.pos, error);
    out->count = filled.pos;
    out->at[out->count] = '\0';
    unpacker->unpacked_bytes += (int64_t)out->count;
    return is_read && (unpacker->unpacked_bytes <= MOST_UNPACKED_BYTES ||
                       error_failed(error, "%s holds more than %s, which is the limit",
                                    unpacker->path, number_bytes(MOST_UNPACKED_BYTES).text));
}

int64_t unpacker_offset(const struct unpacker *unpacker)
{
    return gzoffset(unpacker->file);
}

bool unpacker_is_truncated(const struct unpacker *unpacker)
{
    return unpacker->ends_early || unpacker->is_in_frame;
}

struct buffer unpack_start(const char *path, size_t most)
{
    struct buffer start = {0};
    struct unpacker *unpacker = unpacker_open(path, ERROR_IGNORED);
    if (unpacker)
        unpacker_read(unpacker, &start, most, ERROR_IGNORED);
    unpacker_close(unpacker);
    return start;
}
