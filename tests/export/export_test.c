#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "support/inspect.h"
#include "support/pty.h"
#include "support/sample.h"

static int64_t nanoseconds(const json_t *event, const char *key)
{
    return llround(json_number_value(json_object_get(event, key)) * 1000);
}

static bool has_phase(const json_t *event, const char *phase)
{
    return !strcmp(json_string_value(json_object_get(event, "ph")), phase);
}

static bool share_a_thread(const json_t *a, const json_t *b)
{
    return json_equal(json_object_get(a, "pid"), json_object_get(b, "pid")) &&
           json_equal(json_object_get(a, "tid"), json_object_get(b, "tid"));
}

static struct span span_of(const json_t *event)
{
    return (struct span){nanoseconds(event, "ts"),
                         nanoseconds(event, "ts") + nanoseconds(event, "dur")};
}

static void check_record(const json_t *events, const json_t *event)
{
    size_t index = 0;
    const json_t *other = NULL;
    int names = 0;
    int partners = 0;
    int slices_here = 0;
    json_array_foreach (events, index, other) {
        if (has_phase(other, "M"))
            names += !strcmp(json_string_value(json_object_get(other, "name")), "thread_name")
                         ? share_a_thread(event, other)
                         : json_equal(json_object_get(event, "pid"), json_object_get(other, "pid"));
        partners += json_equal(json_object_get(event, "id"), json_object_get(other, "id"));
        if (!has_phase(other, "X") || !share_a_thread(event, other))
            continue;
        struct span a = span_of(event);
        struct span b = span_of(other);
        slices_here += a.start_ns == b.start_ns;
        require(!span_overlap(a, b) || span_contains(a, b) || span_contains(b, a));
    }
    require_equal(names, 2);
    require(nanoseconds(event, "ts") >= 0);
    if (has_phase(event, "s") || has_phase(event, "f"))
        require(partners == 2 && slices_here > 0);
}

TEST(perfetto_slices_nest_on_named_threads_and_each_flow_has_both_ends)
{
    struct fixture fixture;
    fixture_open(&fixture, "random.sqlite");
    fixture_add_random_run(&fixture, 3, true);
    add_range(&fixture, .name = "early", .start = -1001, .end = 7);
    fixture_close(&fixture);
    const json_t *trace = program_json(run_well("export", "perfetto", "random.sqlite"));
    const json_t *events = json_object_get(trace, "traceEvents");
    const json_t *rows = program_json(run_well("export", "json", "random.sqlite"));
    int64_t sums[4] = {0};
    size_t index = 0;
    const json_t *event = NULL;
    ck_assert_int_eq(integer_at(json_object_get(trace, "otherData"), "origin_ns"), -1001);
    json_array_foreach (events, index, event) {
        if (has_phase(event, "M"))
            continue;
        check_record(events, event);
        bool is_slice = has_phase(event, "X") || has_phase(event, "i");
        sums[0] += is_slice;
        sums[1] += is_slice ? nanoseconds(event, "ts") - 1001 : 0;
        sums[2] += nanoseconds(event, "dur");
        sums[3] += has_phase(event, "f");
    }
    ck_assert_int_eq(sums[0], (int64_t)rows_in(rows));
    ck_assert_int_eq(sums[1], sum_of(rows, "start_ns"));
    ck_assert_int_eq(sums[2], sum_of(rows, "duration_ns"));
    ck_assert_int_gt(sums[3], 10);
}

TEST(perfetto_keeps_nanoseconds_bookmarks_and_only_the_scope)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    add_kernel(&fixture, .name = "late", .start = 987654321012345, .end = 987654321012346);
    fixture_close(&fixture);
    run_well("bookmark", "add", "slow one", SAMPLE, "--iteration", "1", "--note", "see \"wgrad\"");
    const char *all = output_of("export", "perfetto", SAMPLE);
    assert_contains(all, "\"ts\":987654321012.345,\"dur\":0.001");
    assert_contains(line_with(all, "slow one"), "\"note\":\"see \\\"wgrad\\\"\"");
    const char *part =
        output_of("export", "perfetto", SAMPLE, "--trim", "1", "1.05", "--filter", "gemm");
    assert_contains(part, "blas::gemm");
    assert_lacks(part, "relu");
    assert_lacks(part, "slow one");
    assert_lacks(part, "\"ph\":\"f\"");
}

TEST(any_name_is_valid_in_every_export_and_no_formula_in_a_sheet)
{
    struct fixture fixture;
    fixture_open(&fixture, "odd.sqlite");
    add_range(&fixture, .name = "=cmd|'/c calc'!A1", .start = 0, .end = 100);
    add_range(&fixture, .name = " +1", .start = 200, .end = 300);
    add_launch(&fixture, 5, .name = "a,\"b\"\n\xff\x1b[2J", .start = 10, .end = 20);
    fixture_close(&fixture);
    const char *csv = output_of("export", "csv", "odd.sqlite");
    assert_contains(csv, "\nnvtx,'=cmd|'/c calc'!A1,'=cmd");
    assert_contains(csv, "\nnvtx,' +1,");
    assert_contains(csv, "\nkernel,\"a,\"\"b\"\"\n\xef\xbf\xbd\\x1b[2J\",");
    assert_lacks(csv, ",=");
    const json_t *kernel =
        row_where(program_json(run_well("export", "json", "odd.sqlite")), "kind", "kernel");
    ck_assert_str_eq(text_at(kernel, "name"), "a,\"b\"\n\xef\xbf\xbd\x1b[2J");
    ck_assert_str_eq(text_at(kernel, "nvtx"), "=cmd|'/c calc'!A1");
    ck_assert(json_is_array(json_object_get(
        program_json(run_well("export", "perfetto", "odd.sqlite")), "traceEvents")));
}

TEST(two_signals_at_once_still_leave_no_half_written_file)
{
    vec_text names = {0};
    struct error error;
    sample_write(SAMPLE);
    ck_assert(file_make_folder("out", 0777, &error));
    struct pty *pty = start_on_pty(
        "sql", SAMPLE,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n", "-o",
        "out/rows");
    while (!names.count && file_list_all("out", &names, &error))
        pty_listen(pty, 10);
    vec_text_free(&names);
    for (int i = 0; i < 20; i++)
        pty_signal(pty, SIGTERM);
    ck_assert_int_eq(pty_wait_for_exit(pty), 128 + SIGTERM);
    pty_free(pty);
    ck_assert(file_list_all("out", &names, &error) && !names.count);
}

TEST(an_export_that_fails_leaves_the_old_file_and_nothing_else)
{
    static const char *const formats[] = {"perfetto", "csv", "json"};
    run_well("demo", "--steps", "3", "-o", "demo.sqlite");
    ck_assert(file_make_folder("out", 0777, &(struct error){0}));
    write_text_file("out/events", "old");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000});
    for (size_t i = 0; i < LENGTH(formats); i++) {
        vec_text names = {0};
        assert_contains(
            complaint_of(3, "export", formats[i], "demo.sqlite", "--no-cache", "-o", "out/events"),
            "out/events");
        assert_contains(complaint_of(2, "export", formats[i], "demo.sqlite", "-o", "demo.sqlite"),
                        "never writes to one");
        ck_assert_str_eq(text_of_file("out/events"), "old");
        ck_assert(file_list_all("out", &names, &(struct error){0}));
        ck_assert_uint_eq(names.count, 1);
        vec_text_free(&names);
    }
}

CORPUS_TEST(a_page_of_one_step_has_the_stall_after_it)
{
    copy_file(corpus_path("mnist-baseline"), "mnist.sqlite");
    assert_contains(output_of("export", "html", "mnist.sqlite", "--iteration", "56"),
                    "\"name\": \"Data loading\"");
}
