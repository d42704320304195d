/* Exports that are packed with gzip or zstd. */
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "support/inspect.h"
#include "support/training.h"

/* Each loses `missing` bytes at its end. */
static void pack(const char *path, const char *gzip_path, const char *zstd_path, size_t missing)
{
    struct buffer plain = {0};
    struct buffer packed = {0};
    require(file_read(path, SIZE_MAX - 1, &plain, ERROR_IGNORED));
    gzFile file = gzopen(gzip_path, "wb");
    require(gzwrite(file, plain.at, (unsigned)plain.count) > 0 && gzclose(file) == Z_OK);
    require(file_read(gzip_path, SIZE_MAX - 1, &packed, ERROR_IGNORED));
    require(file_write(gzip_path, packed.at, packed.count - missing, ERROR_IGNORED));
    vec_resize(&packed, ZSTD_compressBound(plain.count));
    size_t size = ZSTD_compress(packed.at, packed.count, plain.at, plain.count, 1);
    require(file_write(zstd_path, packed.at, size - missing, ERROR_IGNORED));
    buffer_free(&plain);
    buffer_free(&packed);
}

TEST(a_packed_export_is_unpacked_once_and_gives_the_same_answers)
{
    write_training("run.sqlite", .fault = FAULT_LOADER, .fault_us = 9000);
    pack("run.sqlite", "run.sqlite.gz", "run.sqlite.zst", 0);
    for (const char *const *path = WORDS("run.sqlite.gz", "run.sqlite.zst"); *path; path++) {
        ck_assert_str_eq(output_of("report", "kernels", *path),
                         output_of("report", "kernels", "run.sqlite"));
        assert_contains(output_of("sql", *path, "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL"),
                        "60");
    }
    size_t exports = 0;
    for (const char *at = column_of(json_of("cache"), "kind"); (at = strstr(at, "export")); at++)
        exports++;
    require_equal(exports, 2);
}

TEST(a_packed_export_that_is_cut_short_is_refused)
{
    write_training("run.sqlite", .steps = 3);
    pack("run.sqlite", "run.sqlite.gz", "run.sqlite.zst", 3);
    assert_contains(complaint_of(3, "info", "run.sqlite.gz"), "truncated");
    assert_contains(complaint_of(3, "info", "run.sqlite.zst"), "truncated");
}
