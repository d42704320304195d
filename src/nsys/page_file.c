#include "page_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"

/* Offsets in the file's header. */
enum {
    PAGE_SIZE_AT = 16,
    RESERVED_AT = 20,
    CHANGES_AT = 24,
    PAGES_AT = 28,
    ENCODING_AT = 56,
    PAGES_VALID_FOR_AT = 92,
    HEADER_SIZE = 100
};

enum { SMALLEST_USABLE = 480, LARGEST_PAGE = 65536, ENCODING_UTF8 = 1 };

static void take_header(struct page_file *file, const uint8_t *header)
{
    uint32_t size = big_endian_16(header + PAGE_SIZE_AT);
    if (size == 1)
        size = LARGEST_PAGE;
    if ((size & (size - 1)) || size < SMALLEST_USABLE + (uint32_t)header[RESERVED_AT])
        return;
    file->page_size = size;
    file->usable_size = size - header[RESERVED_AT];
    file->is_utf8 = big_endian_32(header + ENCODING_AT) <= ENCODING_UTF8;
    file->pages = (uint32_t)MIN(file->opened.st_size / size, UINT32_MAX - 1);
    uint32_t stated = big_endian_32(header + PAGES_AT);
    if (stated && big_endian_32(header + CHANGES_AT) == big_endian_32(header + PAGES_VALID_FOR_AT))
        file->pages = MIN(file->pages, stated);
}

bool page_file_open(struct page_file *file, const char *path, const char *name, struct error *error)
{
    uint8_t header[HEADER_SIZE] = {0};
    *file = (struct page_file){
        .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), .path = path, .name = name};
    if (file->descriptor < 0 || fstat(file->descriptor, &file->opened) != 0 ||
        pread(file->descriptor, header, sizeof header, 0) < 0)
        return file_failed(error, "read", name);
    take_header(file, header);
    file->claimed = memory_zeroed(file->pages / 64 + 1, sizeof *file->claimed);
    return true;
}

void page_file_close(struct page_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->claimed);
    *file = (struct page_file){.descriptor = -1};
}

bool page_file_damaged(const struct page_file *file, uint32_t page, const char *fault,
                       struct error *error)
{
    error_set(error, ERROR_FAILED, "%s is corrupt: page %u %s", file->name, page, fault);
    error->cause = CAUSE_CORRUPT;
    return error_hint(error, "copy it again, or export it again: nsys export --type sqlite REPORT");
}

static bool changed(const struct page_file *file, const char *how, struct error *error)
{
    return error_failed(error, "%s changed while it was being read: it %s; try again", file->name,
                        how);
}

bool page_file_read(const struct page_file *file, uint32_t first, uint32_t count, uint8_t *bytes,
                    struct error *error)
{
    if (first < 2 || (uint64_t)first + count - 1 > file->pages)
        return page_file_damaged(file, first < 2 ? first : first + count - 1,
                                 "is referred to, but no table can have it", error);
    off_t offset = (off_t)(first - 1) * file->page_size;
    size_t size = (size_t)count * file->page_size;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, bytes + done, size - done, offset + (off_t)done);
        if (got == 0)
            return changed(file, "shrank", error);
        if (got < 0 && errno != EINTR)
            return file_failed(error, "read", file->name);
        done += (size_t)MAX(got, 0);
    }
    return true;
}

bool page_file_claim(const struct page_file *file, uint32_t page, struct error *error)
{
    uint64_t bit = UINT64_C(1) << page % 64;
    if (atomic_fetch_or_explicit(&file->claimed[page / 64], bit, memory_order_relaxed) & bit)
        return page_file_damaged(file, page, "is used twice", error);
    return true;
}

bool page_file_check_unchanged(const struct page_file *file, struct error *error)
{
    const struct stat *then = &file->opened;
    struct stat now;
    if (stat(file->path, &now) == 0 && now.st_ino != then->st_ino)
        return changed(file, "was replaced", error);
    if (fstat(file->descriptor, &now) != 0)
        return file_failed(error, "read", file->name);
    if (now.st_size < then->st_size)
        return changed(file, "shrank", error);
    if (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)
        return changed(file, "was written to", error);
    return true;
}
