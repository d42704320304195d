/* Reading a file whole. */
#include <errno.h>
#include <sys/stat.h>
#include <unistr.h>

#include "base/file.h"
#include "base/number.h"

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return file_failed(error, "read", path);
    struct stat status;
    size_t expected = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    char block[4096];
    if (expected && expected <= limit) {
        vec_reserve(content, content->count + expected + 1);
        content->at[content->count] = '\0';
    }
    for (size_t size = 0; expected <= limit && content->count <= limit &&
                          (size = fread(block, 1, sizeof block, stream));)
        buffer_add_bytes(content, block, size);
    bool read = !ferror(stream) || file_failed(error, "read", path);
    fclose(stream);
    if (read && MAX(content->count, expected) > limit) {
        errno = EFBIG;
        return error_failed(error, "%s is larger than the limit of %s", path,
                            number_bytes((int64_t)limit).text);
    }
    return read;
}

static void add_utf16(struct buffer *text, const uint8_t *bytes, size_t size, bool big_endian)
{
    size_t count = size / 2;
    uint16_t *units = memory_zeroed(count, sizeof *units);
    for (size_t i = 0; i < count; i++)
        units[i] = (uint16_t)(bytes[2 * i + !big_endian] << 8 | bytes[2 * i + big_endian]);
    for (size_t i = 0; i < count;) {
        ucs4_t c = 0;
        i += (size_t)u16_mbtouc(&c, units + i, count - i);
        buffer_add_character(text, c);
    }
    free(units);
}

bool file_read_text(const char *path, size_t limit, struct buffer *text, struct error *error)
{
    struct buffer raw = {0};
    bool read = file_read(path, limit, &raw, error);
    const char *bytes = buffer_text(&raw);
    if (read && (!strncmp(bytes, "\xFF\xFE", 2) || !strncmp(bytes, "\xFE\xFF", 2))) {
        add_utf16(text, (const uint8_t *)bytes + 2, raw.count - 2, bytes[0] == '\xFE');
    } else if (read) {
        size_t mark = strncmp(bytes, "\xEF\xBB\xBF", 3) ? 0 : 3;
        buffer_add_bytes(text, bytes + mark, raw.count - mark);
    }
    int cause = errno;
    buffer_free(&raw);
    errno = cause;
    if (read && strlen(buffer_text(text)) != text->count) {
        errno = EILSEQ;
        return error_failed(error, "%s is not a text file: it holds a NUL byte", path);
    }
    return read;
}
