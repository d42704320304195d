/* --format, --limit and -o. */
#include <unistd.h>

#include "support/program.h"
#include "support/sample.h"

enum { MANY_RANGES = 500 };

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void write_many_ranges(void)
{
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    for (int64_t i = 0; i < MANY_RANGES; i++)
        add_range(&fixture, .name = "tick", .start = i * 10, .end = i * 10 + 5);
    fixture_close(&fixture);
}

TEST(every_command_gives_its_data_in_every_format)
{
    static const char *const formats[] = {"table", "csv", "json", "markdown"};
    static const struct {
        const char *command;
        const char *path;
        const char *datum;
    } cases[] = {{"info", SAMPLE, "Model T"},
                 {"tree", SAMPLE, "backward"},
                 {"list", ".", SAMPLE},
                 {"render", SAMPLE, "compute 7"}};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        for (size_t format = 0; format < LENGTH(formats); format++)
            assert_contains(output_of(cases[i].command, cases[i].path, "--format", formats[format]),
                            cases[i].datum);
        const json_t *result = json_of(cases[i].command, cases[i].path);
        ck_assert_int_eq(integer_at(result, "version"), 1);
        ck_assert(json_is_array(json_object_get(result, "rows")));
        ck_assert(json_is_array(json_object_get(result, "notes")));
    }
}

TEST(csv_has_only_rows_and_its_notes_go_to_standard_error)
{
    sample_write(SAMPLE);
    struct program_outcome csv = run_well("tree", SAMPLE, "--format", "csv");
    assert_contains(csv.out, "depth,name,count,start_ns,cpu_ns,gpu_ns,kernels");
    assert_contains(csv.out, ",step 1,1,1100000000,90000000,37000000,4");
    ck_assert_uint_eq(count_of(csv.out, "\n"), 1 + rows_in(json_of("tree", SAMPLE)));
    assert_contains(csv.err, "no launch call");
}

TEST(table_and_markdown_give_durations_with_a_unit)
{
    sample_write(SAMPLE);
    assert_contains(line_with(output_of("tree", SAMPLE), "step 1"), "90.0 ms");
    assert_contains(line_with(output_of("tree", SAMPLE, "--format", "markdown"), "step 1"),
                    "| 90.0 ms |");
}

TEST(only_the_table_is_cut_short_by_default_and_it_says_so)
{
    write_many_ranges();
    const char *table = output_of("tree", SAMPLE);
    size_t shown = count_of(table, "tick");
    ck_assert_uint_lt(shown, MANY_RANGES);
    assert_contains(line_with(table, "--limit 0"),
                    kept(memory_format("%zu more rows", MANY_RANGES - shown)));
    ck_assert_uint_eq(count_of(output_of("tree", SAMPLE, "--format", "csv"), "tick"), MANY_RANGES);
    ck_assert_uint_eq(count_of(output_of("tree", SAMPLE, "--format", "markdown"), "tick"),
                      MANY_RANGES);
    ck_assert_uint_eq(rows_in(json_of("tree", SAMPLE)), 1 + MANY_RANGES);
}

TEST(limit_sets_how_many_rows_and_zero_means_all)
{
    write_many_ranges();
    struct program_outcome cut = run_well("tree", SAMPLE, "--limit", "7", "--format", "json");
    ck_assert_uint_eq(rows_in(program_json(cut)), 7);
    assert_contains(cut.out, "494 more rows");
    const char *all = output_of("tree", SAMPLE, "--limit", "0");
    ck_assert_uint_eq(count_of(all, "tick"), MANY_RANGES);
    assert_lacks(all, "left out");
}

TEST(output_goes_to_the_file_given_and_nowhere_else)
{
    sample_write(SAMPLE);
    write_text_file("tree.csv", "an earlier result");
    ck_assert_str_eq(output_of("tree", SAMPLE, "--format", "csv", "-o", "tree.csv"), "");
    ck_assert_str_eq(text_of_file("tree.csv"), output_of("tree", SAMPLE, "--format", "csv"));
}

TEST(output_is_never_written_over_a_profile)
{
    static const char *const targets[] = {SAMPLE, "other.sqlite", "link", "run.nsys-rep"};
    sample_write(SAMPLE);
    sample_write("other.sqlite");
    sample_write_report("run.nsys-rep");
    ck_assert_int_eq(symlink(SAMPLE, "link"), 0);
    for (size_t i = 0; i < LENGTH(targets); i++) {
        assert_contains(complaint_of(2, "info", SAMPLE, "-o", targets[i]), "is a profile");
        assert_contains(complaint_of(2, "demo", "-o", targets[i]), "is a profile");
    }
    ck_assert_int_eq(query_integer(SAMPLE, "SELECT count(*) FROM NVTX_EVENTS"), 10);
    ck_assert_int_eq(query_integer("other.sqlite", "SELECT count(*) FROM NVTX_EVENTS"), 10);
    assert_contains(text_of_file("run.nsys-rep"), "[END]");
}

TEST(a_command_that_fails_leaves_the_earlier_output)
{
    write_text_file("info.txt", "an earlier result");
    assert_contains(complaint_of(3, "info", "missing.sqlite", "-o", "info.txt"), "missing.sqlite");
    ck_assert_str_eq(text_of_file("info.txt"), "an earlier result");
}

TEST(an_output_that_cannot_be_written_exits_3)
{
    sample_write(SAMPLE);
    assert_contains(complaint_of(3, "info", SAMPLE, "-o", "nowhere/info.txt"), "nowhere/info.txt");
}

TEST(json_keeps_a_hostile_name_and_the_table_escapes_it)
{
    static const char name[] = "a\033[2J\n\"b\",c";
    struct fixture fixture;
    fixture_open(&fixture, SAMPLE);
    add_range(&fixture, .name = name, .start = 0, .end = 10);
    add_range(&fixture, .name = "bad \xff byte", .start = 20, .end = 30);
    fixture_close(&fixture);
    ck_assert_int_eq(integer_at(row_where(json_of("tree", SAMPLE), "name", name), "cpu_ns"), 10);
    assert_lacks(output_of("tree", SAMPLE), "\033");
    assert_lacks(output_of("tree", SAMPLE), "\xff");
    assert_lacks(output_of("tree", SAMPLE, "--format", "markdown"), "\033");
}
