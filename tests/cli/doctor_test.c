#include "cli/training.h"

static const char *status_of(const json_t *result, const char *check)
{
    const json_t *row = row_where(result, "check", check);
    ck_assert_int_eq(is_unknown(row, "fix"), !strcmp(text_at(row, "status"), "ok"));
    return text_at(row, "status");
}

TEST(a_missing_nsys_is_a_warning_that_only_strict_fails_on)
{
    ck_assert_str_eq(status_of(json_of("doctor"), "nsys"), "warning");
    program_expect(1, WORDS("doctor", "--strict"));
    stand_in_for_nsys("echo NVIDIA Nsight Systems version 2031.2.0");
    write_training("run.sqlite", .seed = 1);
    assert_contains(line_with(output_of("doctor", "run.sqlite", "--strict"), "2031.2.0"), "ok");
}

TEST(each_flaw_of_a_capture_is_named_with_its_fix)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 0, .name = "first", .start = US(10), .end = US(20));
    add_kernel(&fixture, .name = "orphan", .start = US(900), .end = US(1000));
    add_graph(&fixture, .start = US(30), .end = US(40));
    add_overhead(&fixture, .name = "CUDA profiling data flush", .start = US(100), .end = US(250));
    fixture_sql(&fixture, "CREATE TABLE DIAGNOSTIC_EVENT (timestamp, severity, text);"
                          "INSERT INTO DIAGNOSTIC_EVENT VALUES (1, 2, '12 CUPTI records were "
                          "dropped'), (2, 2, 'No OpenGL events collected.')");
    fixture_close(&fixture);
    const json_t *result =
        program_json(program_expect(1, WORDS("doctor", "run.sqlite", "--format", "json")));
    static const char *const warned[] = {"graphs", "launches", "nvtx", "overhead", "iterations"};
    for (size_t i = 0; i < LENGTH(warned); i++)
        ck_assert_str_eq(status_of(result, warned[i]), "warning");
    ck_assert_str_eq(status_of(result, "dropped"), "error");
    assert_contains(text_at(row_where(result, "check", "graphs"), "fix"),
                    "--cuda-graph-trace=node");
    assert_lacks(column_of(result, "message"), "OpenGL");
}

TEST(a_file_that_does_not_open_is_an_error_found)
{
    write_text_file("broken.sqlite", "not a database at all");
    assert_contains(
        line_with(program_expect(1, WORDS("doctor", "broken.sqlite")).out, "broken.sqlite"),
        "error");
    program_expect(3, WORDS("doctor", "absent.sqlite"));
}

CORPUS_TEST(no_real_export_has_an_error)
{
    for (const char *const *name = corpus_names; *name; name++)
        ck_assert_str_eq(status_of(json_of("doctor", corpus_path(*name)), "traced"), "ok");
}
