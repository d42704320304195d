/* Exports that another program is changing. */
#include <sqlite3.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "support/program.h"
#include "support/sample.h"

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"

static sqlite3 *begin_writing(const char *sql)
{
    sqlite3 *writer = NULL;
    ck_assert_int_eq(sqlite3_open(SAMPLE, &writer), SQLITE_OK);
    ck_assert_int_eq(sqlite3_exec(writer, sql, NULL, NULL, NULL), SQLITE_OK);
    return writer;
}

static void assert_kernels(const char *path, int64_t count)
{
    const char *query = "SELECT count(*) AS n FROM " KERNELS;
    const json_t *counted = json_of("sql", path, query);
    ck_assert_int_eq(integer_at(row_at(counted, 0), "n"), count);
    ck_assert_int_eq(rows_in(json_of("search", "", path, "--kind", "kernel")), count);
}

static uint64_t hash_of(const char *path)
{
    struct buffer bytes = {0};
    ck_assert(file_read(path, SIZE_MAX / 2, &bytes, &(struct error){0}));
    uint64_t hash = XXH3_64bits(bytes.at, bytes.count);
    buffer_free(&bytes);
    return hash;
}

TEST(changes_that_are_committed_to_a_wal_are_read_and_nothing_is_written)
{
    enum { ALL = 4 * SAMPLE_STEPS };
    sample_write(SAMPLE);
    sqlite3 *writer = begin_writing("PRAGMA journal_mode = WAL");
    assert_kernels(SAMPLE, ALL);
    for (int gone = 1; gone <= 2; gone++) {
        sqlite3_exec(writer,
                     "DELETE FROM " KERNELS " WHERE rowid = (SELECT max(rowid) FROM " KERNELS ")",
                     NULL, NULL, NULL);
        assert_kernels(SAMPLE, ALL - gone);
    }

    copy_file(SAMPLE, "copy.sqlite");
    copy_file(SAMPLE "-wal", "copy.sqlite-wal");
    ck_assert_int_eq(symlink("copy.sqlite", "link.sqlite"), 0);
    assert_kernels("link.sqlite", ALL - 2);
    ck_assert(hash_of("copy.sqlite") == hash_of(SAMPLE));
    ck_assert(hash_of("copy.sqlite-wal") == hash_of(SAMPLE "-wal"));
    ck_assert_int_ne(access("copy.sqlite-shm", F_OK), 0);

    setenv("NSYSCOPE_BASELINES", "baselines", 1);
    run_well("baseline", "save", "main", SAMPLE);
    assert_kernels("baselines/main", ALL - 2);
    ck_assert_int_ne(access("baselines/main/main.0.sqlite-wal", F_OK), 0);
    sqlite3_close(writer);
}

TEST(an_export_that_is_half_changed_is_refused_and_left_as_it_is)
{
    sample_write(SAMPLE);
    sqlite3 *writer = begin_writing("BEGIN; UPDATE " KERNELS " SET end = end + 1");
    ck_assert_int_eq(sqlite3_db_cacheflush(writer), SQLITE_OK);
    uint64_t before = hash_of(SAMPLE);
    assert_contains(complaint_of(3, "sql", SAMPLE, "SELECT 1"), "half changed");
    assert_contains(complaint_of(3, "info", SAMPLE), "half changed");
    ck_assert(hash_of(SAMPLE) == before);
    ck_assert_int_eq(access(SAMPLE "-journal", F_OK), 0);
    sqlite3_close(writer);
}
