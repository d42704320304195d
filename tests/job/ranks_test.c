#include <unistd.h>

#include "support/job.h"
#include "trace/stored.h"
#include "tui/driver.h"

static const char *rank_path(int rank)
{
    return kept(memory_format("j/rank%d.sqlite", rank));
}

static void keep_between(int rank, int from_ms, int to_ms)
{
    static const char *const tables[] = {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY",
                                         "CUPTI_ACTIVITY_KIND_MEMSET",
                                         "CUPTI_ACTIVITY_KIND_RUNTIME", "NVTX_EVENTS"};
    for (size_t i = 0; i < LENGTH(tables); i++)
        change_export(rank_path(rank), "DELETE FROM %s WHERE start < %d * 1e6 OR end > %d * 1e6",
                      tables[i], from_ms, to_ms);
}

static void assert_finds_rank_4(const json_t *result)
{
    ck_assert_int_eq(integer_at(result, "straggler"), 4);
    assert_contains(text_at(result, "cause"), "host is in 'next batch'");
    ck_assert_int_lt(integer_at(result, "uncertainty_ns"), 20 * MICROSECOND_NS);
}

TEST(the_planted_straggler_is_found_with_its_cause)
{
    write_job("--straggler", "4");
    const json_t *result = json_of("report", "ranks", JOB);
    assert_finds_rank_4(result);
    ck_assert_uint_eq(rows_in(result), 72);
    ck_assert_int_eq(integer_at(result, "matched"), 72);
    for (size_t i = 6; i < rows_in(result); i++) {
        const json_t *row = row_at(result, i);
        ck_assert_int_eq(integer_at(row, "times_last"), integer_at(row, "rank") == 4 ? 6 : 0);
        ck_assert_int_eq(is_unknown(row, "cause"), integer_at(row, "rank") != 4);
        ck_assert_int_eq(integer_at(row, "compute_ns") + integer_at(row, "exposed_nccl_ns") +
                             integer_at(row, "exposed_copy_ns") + integer_at(row, "idle_ns"),
                         integer_at(row, "span_ns"));
    }
    const json_t *all = json_of("report", "nccl", JOB);
    ck_assert_int_eq(sum_of(result, "wait_ns") + sum_of(result, "transfer_ns"),
                     sum_of(all, "total_ns"));
    const json_t *finding = row_where(json_of("diagnose", JOB), "rule", "straggler");
    ck_assert_int_eq(integer_at(finding, "rank"), 4);
    assert_contains(text_at(finding, "evidence"), "next batch");
}

TEST(a_stall_in_one_picked_step_is_named_though_the_runs_means_hide_it)
{
    run_well("demo", "-o", "demo.sqlite");
    const json_t *result = json_of("report", "ranks", "demo.sqlite", "--iteration", "12");
    ck_assert_int_eq(integer_at(result, "straggler"), 0);
    assert_contains(text_at(result, "cause"), "while the host is in 'next batch'");
}

TEST(a_balanced_job_has_none)
{
    write_job("--balanced");
    const json_t *result = json_of("report", "ranks", JOB);
    ck_assert(is_unknown(result, "straggler") &&
              json_is_true(json_object_get(result, "confident")));
    assert_lacks(column_of(json_of("diagnose", JOB), "rule"), "straggler");
}

TEST(a_rank_that_computes_longer_is_told_from_one_that_waits)
{
    for (int rank = 0; rank < 3; rank++) {
        struct fixture fixture;
        fixture_open(&fixture, kept(memory_format("%d.sqlite", rank)));
        for (int64_t step = 0, at = 1000; step < 8; step++, at += 10000000 + step * 70000) {
            int64_t ready = at + (rank == 1 ? 7000000 : 5000000);
            add_launch(&fixture, at - 9, .name = "same", .start = at, .end = at + 1000000);
            add_launch(&fixture, at - 7, .name = "gemm", .start = at + 1000000, .end = ready);
            add_launch(&fixture, at - 5, .name = "ncclKernel_AllReduce", .start = ready,
                       .end = at + 9000000);
        }
        fixture_close(&fixture);
    }
    const json_t *result =
        json_of("report", "ranks", "0.sqlite", "1.sqlite", "2.sqlite", "--by", "collective");
    ck_assert_int_eq(integer_at(result, "straggler"), 1);
    assert_contains(text_at(result, "cause"), "mostly in gemm");
    ck_assert_int_eq(sum_of(result, "wait_ns"), 8 * 2000000LL);
    ck_assert_int_eq(sum_of(result, "transfer_ns"), 8 * 2000000LL);
}

/* Also by more than a step, and with no start times at all. */
TEST(clocks_are_refined_by_the_ends_of_collectives)
{
    write_job("--straggler", "4");
    const json_t *result = json_of("report", "ranks", JOB, "--by", "rank");
    ck_assert_int_eq(integer_at(row_at(result, 1), "offset_ns"), 53 * MILLISECOND_NS);
    ck_assert_int_lt(llabs(integer_at(row_at(result, 4), "offset_ns") - 60 * MILLISECOND_NS),
                     10 * MICROSECOND_NS);
    assert_contains(text_at(json_of("info", JOB), "alignment"), "moved by up to 7.3");
    int64_t offset_ns = integer_at(row_at(result, 5), "offset_ns");

    change_export(rank_path(5),
                  "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + 371000000");
    result = json_of("report", "ranks", JOB, "--by", "rank");
    ck_assert_int_lt(llabs(integer_at(row_at(result, 5), "offset_ns") - offset_ns),
                     10 * MICROSECOND_NS);
    change_export(rank_path(2), "DELETE FROM TARGET_INFO_SESSION_START_TIME");
    assert_finds_rank_4(json_of("report", "ranks", JOB));

    /* The timeline has the same clock: one collective ends together on all ranks. */
    result = json_of("search", "AllReduce_Sum", JOB, "--iteration", "3", "--limit", "6");
    for (size_t i = 1; i < 6; i++)
        ck_assert_int_lt(llabs(integer_at(row_at(result, i), "start_ns") +
                               integer_at(row_at(result, i), "duration_ns") -
                               integer_at(row_at(result, 0), "start_ns") -
                               integer_at(row_at(result, 0), "duration_ns")),
                         30 * MICROSECOND_NS);
}

TEST(captures_may_start_and_end_at_different_points)
{
    write_job("--straggler", "4");
    keep_between(0, 520, 9000);
    keep_between(3, 0, 1400);
    keep_between(4, 300, 1500);
    keep_between(1, 0, 1450);
    const json_t *result = json_of("report", "ranks", JOB);
    assert_finds_rank_4(result);
    ck_assert_int_gt(integer_at(result, "matched"), 36);
    ck_assert_int_lt(integer_at(result, "matched"), 60);
    ck_assert(is_unknown(row_at(result, 0), "wait_ns"));
    ck_assert_str_eq(text_at(row_at(result, rows_in(result) - 1), "name"), "step 11");
}

TEST(files_of_different_runs_are_not_matched)
{
    write_job("--balanced");
    run_well("demo", "--ranks", "2", "--steps", "12", "-o", "other");
    const json_t *result = json_of("report", "ranks", "j/rank0.sqlite", "other/rank1.sqlite");
    assert_contains(text_at(result, "matching"), "cannot be matched with confidence");
    ck_assert(is_unknown(result, "straggler") && is_unknown(row_at(result, 3), "wait_ns"));
    ck_assert_int_gt(integer_at(row_at(result, 3), "compute_ns"), 0);
}

TEST(ranks_come_from_the_environment_and_else_from_the_order_of_names)
{
    write_job("--balanced");
    ck_assert(rename(rank_path(5), "a.sqlite") == 0 && rename(rank_path(2), "b10.sqlite") == 0 &&
              rename(rank_path(3), "b9.sqlite") == 0);
    struct program_outcome run =
        run_well("info", "b10.sqlite", "b9.sqlite", "a.sqlite", "--format", "json");
    ck_assert_str_eq(column_of(program_json(run), "rank"), "5, 3, 2");
    assert_contains(run.err, "ranks 0-1, 4 are missing");
    ck_assert_str_eq(column_of(json_of("info", "a.sqlite", "b9.sqlite", "--rank", "5"), "rank"),
                     "5");
    assert_contains(complaint_of(2, "info", "a.sqlite", "b9.sqlite", "--rank", "0"),
                    "ranks are 3, 5");
    const char *screen = output_of("render", "a.sqlite", "b9.sqlite", "--rank", "5");
    assert_contains(line_with(screen, "▾ rank 5 · step "), "python");

    /* A filter that an earlier release stored has the places of files. */
    write_text_file("s/filters/old.json",
                    "{\"version\": 1, \"name\": \"old\", \"filter\": {\"ranks\": [1]}}");
    ck_assert_str_eq(column_of(json_of("info", "a.sqlite", "b9.sqlite", "--session", "s",
                                       "--named-filter", "old"),
                               "rank"),
                     "3");

    change_export("a.sqlite", "UPDATE TARGET_INFO_SYSTEM_ENV SET value = "
                              "'LOCAL_RANK=9;RANK=3;SLURM_PROCID=7' WHERE name != 'Hostname'");
    change_export("b9.sqlite",
                  "CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE "
                  "VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'SLURM_PROCID=\"6\"')");
    ck_assert_str_eq(column_of(json_of("info", "a.sqlite", "b9.sqlite"), "rank"), "7, 6");
    ck_assert_str_eq(column_of(json_of("info", "a.sqlite", "b9.sqlite", "b10.sqlite"), "rank"),
                     "0, 1, 2");
}

TEST(a_missing_or_unreadable_rank_is_named_and_the_rest_open)
{
    write_job("--straggler", "4");
    run_well("bookmark", "add", "slow", JOB, "--iteration", "3");
    unlink(rank_path(1));
    assert_contains(run_well("info", JOB).err, "rank 1 is left out");
    assert_contains(output_of("bookmark", "list", JOB), "slow");
    assert_contains(output_of("render", "j/rank0.sqlite+5.nsyscope", "--bookmark", "slow"),
                    "rank 1 is left out");
    write_text_file(rank_path(0), "not an export");
    struct program_outcome run = run_well("report", "ranks", JOB, "--format", "json");
    assert_contains(run.err, "rank 0 is left out");
    assert_finds_rank_4(program_json(run));
    assert_contains(output_of("handoff", JOB, "--session", "s"), "Iterations");
    assert_contains(output_of("render", JOB, "--keys", "t v M Enter ! Enter"), "finding 1");
    assert_contains(complaint_of(3, "info", rank_path(0), rank_path(1)), "rank0.sqlite");
}

TEST(the_heat_map_leads_to_the_late_rank_and_o_from_any_other)
{
    struct driver driver;
    write_job("--straggler", "4");
    driver_open(&driver, WORDS(JOB));
    assert_contains(driver_press(&driver, "M"), "host in 'next batch'");
    driver_press(&driver, "Enter");
    struct event late = driver.viewer.view.cursor.event;
    ck_assert_uint_eq(event_rank(late), 4);
    ck_assert_int_eq(event_class_of(late)->activity, ACTIVITY_NCCL);

    struct span span = event_span(late);
    driver_press(&driver, kept(memory_format(
                              ":rank Space 1 Enter :%lldns Enter /ncclDev Enter Escape Escape",
                              (long long)span.start_ns - 20000000)));
    struct event early = driver.viewer.view.cursor.event;
    ck_assert_uint_eq(event_rank(early), 1);
    assert_contains(driver_press(&driver, "o"), "rank 4 arrived last");
    ck_assert_int_lt(
        llabs(event_span(driver.viewer.view.cursor.event).end_ns - event_span(early).end_ns),
        30 * MICROSECOND_NS);
    driver_press(&driver, "o");
    ck_assert_int_eq(event_kind(driver.viewer.view.cursor.event), EVENT_CALL);
    driver_close(&driver);
}

TEST(a_rank_folds_to_one_row)
{
    struct driver driver;
    write_job("--balanced");
    driver_open(&driver, WORDS(JOB));
    assert_contains(driver_screen(&driver), "r0 python");
    const char *screen = driver_press(&driver, "Space");
    assert_contains(screen, "+ r0 GPU 0");
    assert_lacks(screen, "r0 python");
    assert_contains(screen, "r5 GPU 1");
    driver_close(&driver);
}

/*
 * Events are stored by the start times alone, as they were before collectives refined the clocks.
 */
TEST(a_stored_selection_is_found_on_a_refined_clock)
{
    struct driver driver;
    write_job("--straggler", "4");
    driver_open(&driver, WORDS(JOB));
    driver_press(&driver, "M Enter");
    struct event late = driver.viewer.view.cursor.event;
    json_t *stored = store_event(late);
    ck_assert_int_eq(integer_at(stored, "start_ns"),
                     slice_span(&late.profile->events, late.id).start_ns + 60 * MILLISECOND_NS +
                         JOB_SKEW_NS);
    ck_assert(event_equals(restore_event(stored, driver.viewer.trace), late));
    json_decref(stored);
    driver_close(&driver);
}

CORPUS_TEST(the_two_real_processes_are_matched)
{
    const json_t *result = json_of("report", "ranks", corpus_path("nccl-2gpu-before"));
    ck_assert_int_eq(integer_at(result, "matched"), 33);
    ck_assert_str_eq(column_of(result, "collectives"), "33, 33");
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq((integer_at(row_at(result, i), "wait_ns") +
                          integer_at(row_at(result, i), "transfer_ns") + 5000) /
                             10000,
                         i ? 823 : 1717);
    ck_assert_str_eq(
        column_of(json_of("report", "ranks", corpus_path("nccl-2gpu-before"), "--rank", "1"),
                  "gpu"),
        "1");
}
