#include "support/training.h"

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

TEST(work_without_a_usable_time_is_left_out_with_a_warning)
{
    static const int64_t times[][2] = {{0, 0}, {-MS(5000), -MS(5000)}, {0, MS(60003)}};
    for (size_t i = 0; i < LENGTH(times); i++) {
        struct fixture fixture;
        fixture_open(&fixture, "run.sqlite");
        add_launch(&fixture, MS(59999), .name = "first", .start = MS(60000), .end = MS(60001));
        add_kernel(&fixture, .name = "untimed", .start = times[i][0], .end = times[i][1]);
        add_launch(&fixture, MS(60002), .name = "last", .start = MS(60003), .end = MS(60004));
        fixture_close(&fixture);
        const json_t *result = json_of("doctor", "run.sqlite", "--no-cache");
        ck_assert_str_eq(status_of(result, "rows"), "warning");
        assert_contains(text_at(row_where(result, "check", "rows"), "message"),
                        "1 row with no usable time");
        ck_assert_int_eq(
            sum_of(json_of("report", "overlap", "run.sqlite", "--no-cache"), "span_ns"), MS(4));
    }
}

TEST(work_may_truly_start_at_zero)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_kernel(&fixture, .name = "first", .start = 0, .end = MS(5));
    add_kernel(&fixture, .name = "dependent", .start = MS(4), .end = MS(6));
    fixture_close(&fixture);
    assert_lacks(column_of(json_of("doctor", "run.sqlite"), "check"), "rows");
}

TEST(only_a_schema_newer_than_any_known_is_a_warning)
{
    static const char *const versions[][2] = {{"2.99.0", "ok"},
                                              {"3.4.0", "ok"},
                                              {"3.29.7", "ok"},
                                              {"3.100.0", "warning"},
                                              {"4.0.0", "warning"}};
    for (size_t i = 0; i < LENGTH(versions); i++) {
        write_training("run.sqlite", .seed = 1);
        change_export("run.sqlite",
                      "CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_SCHEMA_VERSION' name, "
                      "'%s' value",
                      versions[i][0]);
        ck_assert_str_eq(status_of(json_of("doctor", "run.sqlite", "--no-cache"), "schema"),
                         versions[i][1]);
    }
    assert_contains(text_of_notes(json_of("info", "run.sqlite")), "may be misread");
}

TEST(migrations_of_managed_memory_need_no_launch)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 0, .name = "update", .start = US(10), .end = US(20));
    for (int64_t kind = 11; kind <= 13; kind++)
        add_copy(&fixture, .start = US(10 * kind), .end = US(10 * kind + 5), .type = kind);
    fixture_close(&fixture);
    ck_assert_str_eq(status_of(json_of("doctor", "run.sqlite"), "launches"), "ok");
    assert_lacks(text_of_notes(json_of("info", "run.sqlite")), "no launch call");
    change_export("run.sqlite",
                  "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET copyKind = 10 WHERE copyKind = 11");
    const json_t *result = json_of("doctor", "run.sqlite", "--no-cache");
    ck_assert_str_eq(status_of(result, "launches"), "warning");
    assert_contains(text_at(row_where(result, "check", "launches"), "message"), "1 of 2 ");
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
