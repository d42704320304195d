#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cache/cache.h"
#include "input/load.h"
#include "support/inspect.h"
#include "support/program.h"
#include "support/sample.h"

static bool opens_from_cache(const char *path)
{
    struct error error;
    struct profile *profile =
        input_load(path, NULL, &(struct load_options){.threads = 1, .use_cache = true}, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    bool is_mapped = profile->mapping != NULL;
    profile_free(profile);
    return is_mapped;
}

static const char *only_index(void)
{
    json_t *cache = json_of("cache");
    ck_assert_uint_eq(rows_in(cache), 1);
    return text_at(row_at(cache, 0), "path");
}

static off_t size_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_size;
}

/* As a program that hides its tracks would: the size and the times stay as they were. */
static void flip_byte(const char *path, off_t at)
{
    struct stat status;
    char byte = 0;
    int descriptor = open(path, O_RDWR);
    ck_assert(fstat(descriptor, &status) == 0 && pread(descriptor, &byte, 1, at) == 1);
    byte = (char)~byte;
    ck_assert(pwrite(descriptor, &byte, 1, at) == 1);
    ck_assert_int_eq(futimens(descriptor, (struct timespec[]){status.st_atim, status.st_mtim}), 0);
    close(descriptor);
}

TEST(a_command_leaves_an_index_that_the_next_open_maps)
{
    sample_write(SAMPLE);
    run_well("info", SAMPLE, "--no-cache");
    ck_assert(!file_is_folder(".cache"));
    ck_assert(!opens_from_cache(SAMPLE));
    run_well("info", SAMPLE);
    ck_assert(opens_from_cache(SAMPLE));
    assert_contains(text_at(row_at(json_of("cache"), 0), "profile"), "/" SAMPLE);
}

TEST(a_mapped_index_gives_what_reading_the_export_gives)
{
    struct fixture fixture;
    fixture_open(&fixture, "random.sqlite");
    fixture_add_random_run(&fixture, 3, true);
    fixture_close(&fixture);
    run_well("info", "random.sqlite");
    ck_assert(opens_from_cache("random.sqlite"));
    ck_assert_str_eq(output_of("tree", "random.sqlite", "--format", "json"),
                     output_of("tree", "random.sqlite", "--format", "json", "--no-cache"));
    ck_assert_str_eq(output_of("search", "", "random.sqlite", "--format", "csv"),
                     output_of("search", "", "random.sqlite", "--format", "csv", "--no-cache"));
    const char *keys = "Tab Tab + o /train Enter v Enter";
    ck_assert_str_eq(output_of("render", "random.sqlite", "--keys", keys),
                     output_of("render", "random.sqlite", "--keys", keys, "--no-cache"));
}

TEST(an_export_without_events_is_cached_too)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    fixture_close(&fixture);
    run_well("info", SAMPLE);
    ck_assert(opens_from_cache(SAMPLE));
    assert_contains(output_of("render", SAMPLE), "no events");
}

TEST(the_cache_is_private_whatever_the_umask)
{
    struct stat status;
    sample_write(SAMPLE);
    umask(0);
    run_well("info", SAMPLE);
    ck_assert(stat(only_index(), &status) == 0 && (status.st_mode & 0777) == 0600);
    ck_assert(stat(".cache/nsyscope", &status) == 0 && (status.st_mode & 0777) == 0700);
}

TEST(a_changed_profile_replaces_its_index_even_with_its_old_size_and_time)
{
    struct stat before;
    sample_write(SAMPLE);
    run_well("info", SAMPLE);
    ck_assert_int_eq(stat(SAMPLE, &before), 0);
    sqlite3 *database = NULL;
    sqlite3_open(SAMPLE, &database);
    ck_assert_int_eq(sqlite3_exec(database,
                                  "UPDATE NVTX_EVENTS SET text = 'FORWARD' WHERE text = 'forward'",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_close(database);
    utimensat(AT_FDCWD, SAMPLE, (struct timespec[]){before.st_atim, before.st_mtim}, 0);
    ck_assert_int_eq(size_of(SAMPLE), before.st_size);

    assert_contains(output_of("tree", SAMPLE), "FORWARD");
    only_index();
    ck_assert(opens_from_cache(SAMPLE));
}

TEST(a_truncated_index_is_rebuilt)
{
    sample_write(SAMPLE);
    const char *expected = output_of("tree", SAMPLE);
    const char *index = only_index();
    const off_t sizes[] = {size_of(index) - 1, size_of(index) / 2, 100, 0};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        ck_assert_int_eq(truncate(index, sizes[i]), 0);
        ck_assert(!opens_from_cache(SAMPLE));
        ck_assert_str_eq(output_of("tree", SAMPLE), expected);
        ck_assert(opens_from_cache(SAMPLE));
    }
}

TEST(an_index_with_any_byte_changed_is_not_used)
{
    struct random random = random_seeded(4);
    sample_write(SAMPLE);
    run_well("info", SAMPLE);
    const char *index = only_index();
    for (int i = 0; i < 100; i++) {
        off_t at = random_between(&random, 0, size_of(index) - 1);
        flip_byte(index, at);
        ck_assert_msg(!opens_from_cache(SAMPLE), "byte %ld", (long)at);
        flip_byte(index, at);
        ck_assert(opens_from_cache(SAMPLE));
    }
}

TEST(the_least_recently_used_index_makes_room)
{
    sample_write("a.sqlite");
    sample_write("b.sqlite");
    sample_write("c.sqlite");
    run_well("info", "a.sqlite");
    setenv("NSYSCOPE_CACHE_LIMIT",
           kept(memory_format("%ld B", (long)size_of(only_index()) * 5 / 2)), 1);
    run_well("info", "b.sqlite");
    /* Uses within one tick of the file system's clock have no order. */
    nanosleep(&(struct timespec){.tv_nsec = 20 * MILLISECOND_NS}, NULL);
    run_well("info", "a.sqlite");
    run_well("info", "c.sqlite");
    ck_assert(opens_from_cache("a.sqlite") && !opens_from_cache("b.sqlite") &&
              opens_from_cache("c.sqlite"));
}

TEST(an_index_larger_than_the_limit_is_not_kept)
{
    sample_write(SAMPLE);
    setenv("NSYSCOPE_CACHE_LIMIT", " 1 kb ", 1);
    run_well("info", SAMPLE);
    ck_assert_uint_eq(rows_in(json_of("cache")), 0);
    setenv("NSYSCOPE_CACHE_LIMIT", "plenty", 1);
    assert_contains(complaint_of(2, "cache"), "NSYSCOPE_CACHE_LIMIT");
}

TEST(a_cache_that_cannot_be_written_costs_only_speed)
{
    sample_write(SAMPLE);
    const char *expected = output_of("info", SAMPLE, "--no-cache");
    write_text_file(".cache", "a file, where the folder should be");
    ck_assert_str_eq(output_of("info", SAMPLE), expected);

    struct rlimit before;
    unlink(".cache");
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){6000, before.rlim_max});
    struct program_outcome outcome = run_program("info", SAMPLE);
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert_int_eq(outcome.status, 0);
    ck_assert_str_eq(outcome.out, expected);
    ck_assert_uint_eq(rows_in(json_of("cache")), 0);
}

TEST(clearing_the_cache_removes_indexes_and_what_was_left_unfinished)
{
    struct error error;
    vec_text names = {0};
    sample_write(SAMPLE);
    run_well("info", SAMPLE);
    write_text_file(".cache/nsyscope/indexes/.half.tmp", "x");
    row_where(json_of("cache"), "kind", "unfinished");
    assert_contains(output_of("cache", "clear"), "removed 2 files");
    ck_assert(file_list_all(".cache/nsyscope/indexes", &names, &error) && names.count == 0);
}
