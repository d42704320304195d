/* Files that are damaged, odd or no profile at all; and that none is ever changed. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "support/program.h"
#include "support/sample.h"

static void assert_refused(const char *path, const char *cause)
{
    static const char *const commands[] = {"info", "render", "view"};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        struct program_outcome refusal = program_expect(3, WORDS(commands[i], path));
        assert_contains(line_with(refusal.err, "nsyscope: "), path);
        assert_contains(refusal.err, cause);
        ck_assert_str_eq(refusal.out, "");
    }
}

TEST(a_missing_file_is_named_and_not_created)
{
    assert_refused("missing.sqlite", "No such file");
    ck_assert_int_ne(access("missing.sqlite", F_OK), 0);
}

TEST(an_empty_file_is_called_empty)
{
    write_text_file(SAMPLE, "");
    assert_refused(SAMPLE, "is empty");
}

TEST(a_truncated_export_is_called_truncated)
{
    struct stat status;
    sample_write(SAMPLE);
    ck_assert(stat(SAMPLE, &status) == 0 && truncate(SAMPLE, status.st_size / 2) == 0);
    assert_refused(SAMPLE, "truncated");
}

TEST(a_corrupt_table_is_refused_and_not_read_as_empty)
{
    sample_write(SAMPLE);
    int64_t offset = query_integer(SAMPLE, "SELECT (rootpage - 1) * page_size "
                                           "FROM sqlite_master, pragma_page_size "
                                           "WHERE name = 'CUPTI_ACTIVITY_KIND_KERNEL'");
    FILE *file = fopen(SAMPLE, "r+");
    ck_assert(file && fseek(file, offset, SEEK_SET) == 0);
    fputs("this is no page of a b-tree", file);
    fclose(file);
    assert_refused(SAMPLE, "corrupt");
}

TEST(a_database_that_is_no_export_says_what_it_holds_instead)
{
    sqlite3 *database = NULL;
    sqlite3_open("shop.sqlite", &database);
    ck_assert_int_eq(sqlite3_exec(database, "CREATE TABLE customers (name)", NULL, NULL, NULL), 0);
    sqlite3_close(database);
    assert_refused("shop.sqlite", "not an Nsight Systems export");
    assert_refused("shop.sqlite", "customers");
}

TEST(a_file_of_another_kind_says_what_nsyscope_opens)
{
    write_text_file("train.log", "epoch 1: loss 0.3\n");
    assert_refused("train.log", ".nsys-rep");
}

TEST(an_unfinished_capture_names_the_tool_that_finishes_it)
{
    write_text_file("run.qdstrm", "a stream of events");
    assert_refused("run.qdstrm", "unfinished");
    assert_refused("run.qdstrm", "QdstrmImporter");
}

TEST(a_truncated_report_is_refused_before_nsys_runs)
{
    stand_in_for_nsys(": >ran");
    write_text_file("run.nsys-rep", "NVIDIA Tegra Profiler Report 2025\nhalf of the events");
    assert_refused("run.nsys-rep", "truncated");
    ck_assert_int_ne(access("ran", F_OK), 0);
}

TEST(a_named_pipe_is_refused_and_not_waited_for)
{
    ck_assert_int_eq(mkfifo(SAMPLE, 0600), 0);
    assert_refused(SAMPLE, "pipe");
}

TEST(one_bad_rank_is_named)
{
    sample_write(SAMPLE);
    write_text_file("rank1.sqlite", "");
    assert_contains(complaint_of(0, "info", SAMPLE, "rank1.sqlite"), "rank1.sqlite");
}

TEST(odd_rows_are_counted_and_reported)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    add_kernel(&fixture, .name = "backwards", .start = SAMPLE_NS(50), .end = SAMPLE_NS(40));
    add_kernel(&fixture, .name = "backwards", .start = SAMPLE_NS(60), .end = SAMPLE_NS(40));
    fixture_sql(&fixture, "DELETE FROM StringIds WHERE value = 'relu'");
    fixture_close(&fixture);

    ck_assert_int_eq(integer_at(json_object_get(json_of("info", SAMPLE), "counts"), "kernel"), 14);
    const char *info = output_of("info", SAMPLE);
    assert_contains(line_with(info, "end before the start"), "2 rows");
    assert_contains(line_with(info, "missing from the string table"), "3 rows");
    assert_contains(output_of("render", SAMPLE), "end before the start");
}

TEST(an_export_without_events_opens_and_says_so)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    fixture_close(&fixture);
    assert_contains(output_of("info", SAMPLE), "no events");
    assert_contains(output_of("tree", SAMPLE), "no events");
    assert_contains(output_of("render", SAMPLE, "--keys", "Tab + o t Down v"), "no events");
    ck_assert(json_is_null(json_object_get(json_of("info", SAMPLE), "span_ns")));
}

TEST(a_profile_without_nvtx_names_the_flag_that_records_it)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    add_launch(&fixture, 0, .name = "stencil", .start = 10, .end = 1000);
    fixture_close(&fixture);
    const char *screen = output_of("render", SAMPLE);
    assert_contains(screen, "stencil");
    assert_contains(line_with(screen, "no NVTX"), "-t cuda,nvtx");
}

static void assert_reading_changes_nothing(const char *path)
{
    struct buffer before = {0};
    struct buffer after = {0};
    vec_text names = {0};
    struct error error;
    ck_assert(file_read(path, SIZE_MAX / 2, &before, &error));
    assert_contains(output_of("info", path), "Model T");
    assert_contains(output_of("tree", path), "gemm");
    assert_contains(output_of("render", path), "compute 7");
    ck_assert(file_read(path, SIZE_MAX / 2, &after, &error));
    ck_assert(before.count == after.count && !memcmp(before.at, after.at, before.count));
    ck_assert(file_list(kept(file_folder(path)), &names, &error));
    ck_assert_uint_eq(names.count, 1);
    vec_text_free(&names);
    buffer_free(&before);
    buffer_free(&after);
}

TEST(the_input_is_unchanged_and_nothing_appears_beside_it)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    fixture_sql(&fixture, "COMMIT; PRAGMA journal_mode = WAL; BEGIN");
    fixture_close(&fixture);
    assert_reading_changes_nothing(SAMPLE);
}

TEST(a_read_only_folder_and_an_awkward_name_are_fine)
{
    static const char path[] = "runs/50% of #1?mode=rw é.sqlite";
    ck_assert_int_eq(mkdir("runs", 0755), 0);
    sample_write(path);
    ck_assert(chmod(path, 0444) == 0 && chmod("runs", 0555) == 0);
    assert_reading_changes_nothing(path);
    ck_assert_int_eq(chmod("runs", 0755), 0);
}
