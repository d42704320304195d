#include <math.h>
#include <unistd.h>

#include "diagnose/comparison.h"
#include "support/sample.h"
#include "support/training.h"

#define verdict_of(...) text_at(json_of("diff", __VA_ARGS__), "verdict")

static void write_doubled(const char *from, const char *to)
{
    copy_file(from, to);
    change_export(to, "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = 2 * start, end = 2 * end;"
                      "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET start = 2 * start, end = 2 * end;"
                      "UPDATE CUPTI_ACTIVITY_KIND_MEMSET SET start = 2 * start, end = 2 * end;"
                      "UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET start = 2 * start, end = 2 * end;"
                      "UPDATE NVTX_EVENTS SET start = 2 * start, end = 2 * end");
}

TEST(noise_passes_the_gate_and_five_percent_does_not)
{
    for (unsigned seed = 1; seed <= 20; seed++) {
        const char *before = kept(memory_format("%u.sqlite", seed));
        write_training(before, .noise = 0.05, .seed = seed, .steps = 30);
        write_training("same.sqlite", .noise = 0.05, .seed = 100 + seed, .steps = 30);
        write_training("slow.sqlite", .noise = 0.05, .seed = 200 + seed, .steps = 30,
                       .slowdown = 0.05);
        assert_contains(output_of("diff", before, "same.sqlite", "--gate", "3"), "passed");
        assert_contains(program_expect(1, WORDS("diff", before, "slow.sqlite", "--gate", "3%")).out,
                        "slower");
    }
}

TEST(a_regression_inside_the_gate_passes_and_no_gate_never_fails)
{
    write_training("a.sqlite", .noise = 0.01);
    write_training("b.sqlite", .noise = 0.01, .seed = 1, .slowdown = 0.05);
    const json_t *result = json_of("diff", "a.sqlite", "b.sqlite", "--gate", "8");
    ck_assert_str_eq(text_at(result, "verdict"), "slower");
    ck_assert(json_is_true(json_object_get(result, "gate_passed")));
    ck_assert(is_unknown(json_of("diff", "a.sqlite", "b.sqlite"), "gate_passed"));
    assert_contains(complaint_of(2, "diff", "a.sqlite", "b.sqlite", "--gate", "3k"), "percentage");
    assert_contains(complaint_of(2, "diff", "a.sqlite", "b.sqlite", "a.sqlite"), " vs ");
    ck_assert_str_eq(verdict_of("b.sqlite", "VS", "a.sqlite"), "faster");
}

TEST(a_slowdown_past_the_gate_does_not_pass_for_being_noisy)
{
    write_training("a.sqlite", .noise = 0.8, .steps = 8);
    write_training("b.sqlite", .noise = 0.8, .steps = 8, .slowdown = 0.05);
    const json_t *result = json_of("diff", "a.sqlite", "b.sqlite");
    ck_assert_str_eq(text_at(result, "verdict"), "inconclusive");
    ck_assert_int_gt(integer_at(result, "steps_needed"), 8);
    assert_contains(program_expect(1, WORDS("diff", "a.sqlite", "b.sqlite", "--gate", "6")).out,
                    "does not rule out 6%");
    ck_assert_str_eq(verdict_of("a.sqlite", "a.sqlite", "--gate", "0"), "same");
}

/* The textbook case: means of 10 and 12, variances of 2.5, five values each, and so t = 3.355. */
TEST(the_interval_is_welchs)
{
    int64_t first[] = {8, 9, 10, 11, 12};
    int64_t second[] = {10, 11, 12, 13, 14};
    struct statistics sides[] = {statistics_of(first, 5), statistics_of(second, 5)};
    struct change change = change_between(&sides[0], &sides[1]);
    ck_assert_double_eq_tol(change.low, 0.2 - 0.3355, 1e-4);
    ck_assert_double_eq_tol(change.high, 0.2 + 0.3355, 1e-4);
}

TEST(kernels_and_ranges_are_new_gone_or_changed_by_the_call)
{
    write_training("a.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    write_training("b.sqlite", .fault = FAULT_NCCL, .fault_us = 500, .slowdown = 0.1, .steps = 12);
    const json_t *result = json_of("diff", "a.sqlite", "b.sqlite");
    ck_assert_str_eq(text_at(result, "verdict"), "faster");
    ck_assert_str_eq(text_at(row_where(result, "name", "data loader"), "trend"), "gone");
    ck_assert_str_eq(text_at(row_where(result, "kind", "exposed_nccl"), "trend"), "new");
    ck_assert_str_eq(text_at(row_where(result, "kind", "idle"), "trend"), "faster");
    const json_t *kernel = row_where(result, "name", "forward");
    ck_assert_str_eq(text_at(kernel, "trend"), "slower");
    ck_assert_int_eq(integer_at(kernel, "delta_ns"), US(300));
    ck_assert_double_eq(real_at(kernel, "after_calls"), 1);

    result = json_of("diff", "a.sqlite", "b.sqlite", "--by", "iteration");
    ck_assert_uint_eq(rows_in(result), 20);
    ck_assert_int_eq(integer_at(row_at(result, 5), "delta_ns"), US(900 + 500 - 3000));
    ck_assert(is_unknown(row_at(result, 15), "after_ns"));
    assert_contains(output_of("diff", "a.sqlite", "b.sqlite", "--format", "markdown"),
                    "| kernel forward | slower |");
}

TEST(runs_that_are_not_comparable_are_inconclusive_and_fail_the_gate)
{
    static const char *const cases[][2] = {
        {"DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL", "no kernels"},
        {"DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME", "tracing differs"},
        {"UPDATE TARGET_INFO_GPU SET name = 'H100'", "hardware differs"},
        {"UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = rowid % 2", "hardware differs"},
        {"DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid % 3", "was not recorded"},
    };
    write_training("a.sqlite", .seed = 1);
    change_export("a.sqlite", "INSERT INTO TARGET_INFO_GPU (id, name) VALUES (0, 'A100')");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *path = kept(memory_format("%zu.sqlite", i));
        copy_file("a.sqlite", path);
        change_export(path, "%s", cases[i][0]);
        const json_t *result = program_json(
            program_expect(1, WORDS("diff", "a.sqlite", path, "--gate", "50", "--format", "json")));
        ck_assert_str_eq(text_at(result, "verdict"), "inconclusive");
        assert_contains(text_at(result, "reason"), cases[i][1]);
    }
    ck_assert_str_eq(verdict_of("a.sqlite", "2.sqlite", "--assume-comparable"), "same");
}

TEST(a_baseline_outlives_its_profile)
{
    write_training("a.sqlite", .seed = 1);
    write_training("b.sqlite", .slowdown = 0.2);
    run_well("baseline", "save", "main", "a.sqlite", "--note", "release 1");
    assert_contains(complaint_of(2, "baseline", "save", "Main", "b.sqlite"), "--replace");
    assert_contains(complaint_of(2, "baseline", "save", "../up", "b.sqlite"), "no name");
    unlink("a.sqlite");
    ck_assert_str_eq(column_of(json_of("baseline", "list"), "note"), "release 1");
    ck_assert_str_eq(verdict_of("baseline:MAIN", "b.sqlite"), "slower");
    run_well("baseline", "save", "main", "b.sqlite", "--replace");
    ck_assert_str_eq(verdict_of("baseline:main", "b.sqlite"), "same");
    run_well("baseline", "remove", "main");
    assert_contains(complaint_of(2, "diff", "baseline:main", "b.sqlite"), "no baseline");
    ck_assert_int_eq(access("b.sqlite", F_OK), 0);
}

CORPUS_TEST(a_sound_profile_with_gpu_work_against_itself_is_the_same)
{
    for (const char *const *name = corpus_names; *name; name++) {
        bool has_work = sum_of(json_of("report", "kernels", corpus_path(*name), "--session", *name),
                               "count") > 0;
        bool is_sound = !run_program("doctor", corpus_path(*name), "--session", *name).status;
        ck_assert_str_eq(verdict_of(corpus_path(*name), corpus_path(*name), "--session", *name),
                         has_work && is_sound ? "same" : "inconclusive");
    }
}

CORPUS_TEST(doubling_every_time_is_slower_and_the_reverse_is_faster)
{
    static const char *const names[] = {"mnist-baseline", "nccl-2gpu-before",
                                        "h100-2gpu-copy-bound"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *doubled = kept(memory_format("%zu.sqlite", i));
        write_doubled(corpus_path(names[i]), doubled);
        const json_t *result =
            json_of("diff", corpus_path(names[i]), doubled, "--session", names[i]);
        ck_assert_str_eq(text_at(result, "verdict"), "slower");
        ck_assert_double_eq_tol(real_at(result, "change"), 1, 0.001);
        ck_assert_str_eq(verdict_of(doubled, corpus_path(names[i])), "faster");
    }
}

CORPUS_TEST(the_real_pairs_get_their_known_verdicts)
{
    const char *before = kept(memory_text(corpus_path("nccl-2gpu-before")));
    const json_t *result =
        json_of("diff", before, corpus_path("nccl-2gpu-after"), "--session", "nccl");
    ck_assert_str_eq(text_at(result, "verdict"), "inconclusive");
    assert_contains(
        line_with(output_of("diff", before, corpus_path("nccl-2gpu-after"), "--session", "nccl"),
                  "flash_fwd"),
        "68→60");
    assert_contains(
        line_with(output_of("diff", before, corpus_path("nccl-2gpu-after"), "--session", "nccl"),
                  "flash_fwd"),
        "fewer");

    before = kept(memory_text(corpus_path("mnist-baseline")));
    result = json_of("diff", before, corpus_path("mnist-optimised"), "--session", "mnist");
    ck_assert_str_eq(text_at(result, "verdict"), "faster");
    ck_assert_double_eq_tol((double)integer_at(row_where(result, "kind", "step"), "before_ns"),
                            153.9e6, 0.1e6);
    ck_assert_double_eq_tol((double)integer_at(row_where(result, "kind", "step"), "after_ns"),
                            117.0e6, 0.1e6);
    assert_contains(text_at(result, "summary"), "the whole run is longer");
}

TEST(a_failed_gate_says_so_beside_its_file_and_an_inconclusive_diff_asks_for_a_new_run)
{
    run_well("demo", "-o", "slow.sqlite");
    run_well("demo", "--tuned", "-o", "fast.sqlite");
    assert_contains(
        complaint_of(1, "diff", "fast.sqlite", "slow.sqlite", "--gate", "1", "-o", "comment.md"),
        "the gate failed; slower");
    sample_write(SAMPLE);
    assert_contains(line_with(output_of("diff", SAMPLE, "slow.sqlite"), "next:"),
                    "nsyscope profile");
}
