/* Each cause of a gap. The GPU works from 0 to 100 µs, and again from 1,000 µs. */
#include <inttypes.h>

#include "support/program.h"
#include "support/sample.h"

#define US(us) (MICROSECOND_NS * (us))

static void begin(struct fixture *fixture)
{
    fixture_open(fixture, "gap.sqlite");
    add_launch(fixture, -US(5), .name = "first", .start = 0, .end = US(100));
}

static const json_t *only_gap(struct fixture *fixture)
{
    fixture_close(fixture);
    const json_t *result = json_of("report", "gaps", "gap.sqlite");
    ck_assert_uint_eq(rows_in(result), 1);
    return row_at(result, 0);
}

static const json_t *launched_late(struct fixture *fixture)
{
    add_launch(fixture, US(995), .name = "second", .start = US(1000), .end = US(1100));
    return only_gap(fixture);
}

TEST(a_late_launch_is_blamed_on_the_call_that_the_host_was_in)
{
    static const struct {
        enum event_kind kind;
        const char *name, *cause, *blocked_in;
    } cases[] = {
        {EVENT_CALL, "cudaStreamSynchronize", "host", "sync"},
        {EVENT_CALL, "cudaMalloc", "host", "allocation"},
        {EVENT_CALL, "cuModuleLoadData", "host", "module_loading"},
        {EVENT_CALL, "cudaGetDevice", "host", NULL},
        {EVENT_OS, "sem_wait", "host", "os_wait"},
        {EVENT_MPI, "MPI_Barrier", "host", "mpi"},
        {EVENT_OVERHEAD, "CUDA profiling data flush", "profiler", NULL},
        {EVENT_OVERHEAD, "Lazy Function Loading", "host", "module_loading"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct fixture fixture;
        begin(&fixture);
        fixture_add(&fixture, cases[i].kind,
                    (struct fixture_row){.name = cases[i].name, .start = US(200), .end = US(900)});
        add_os(&fixture, .name = "another thread's", .start = 0, .end = US(1000), .tid = 555);
        const json_t *gap = launched_late(&fixture);
        ck_assert_str_eq(text_at(gap, "cause"), cases[i].cause);
        ck_assert_pstr_eq(json_string_value(json_object_get(gap, "blocked_in")),
                          cases[i].blocked_in);
        ck_assert_str_eq(text_at(gap, "call"), cases[i].name);
        ck_assert_int_eq(integer_at(gap, "cause_ns"), i == 3 ? US(895) : US(700));
    }
}

TEST(an_os_wait_inside_a_cuda_call_is_that_calls)
{
    struct fixture fixture;
    begin(&fixture);
    add_call(&fixture, .name = "cudaFree", .start = US(50), .end = US(900));
    add_os(&fixture, .name = "ioctl", .start = US(60), .end = US(890));
    ck_assert_str_eq(text_at(launched_late(&fixture), "blocked_in"), "allocation");
}

TEST(a_long_copy_call_is_staging_only_for_pageable_memory)
{
    for (int memory = MEMORY_PAGEABLE; memory <= MEMORY_PINNED; memory++) {
        struct fixture fixture;
        begin(&fixture);
        add_call(&fixture, .name = "cudaMemcpyAsync", .start = US(200), .end = US(990),
                 .correlation = 5);
        add_copy(&fixture, .start = US(1000), .end = US(1100), .correlation = 5);
        fixture_sql(&fixture, "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET srcKind = %d", memory);
        ck_assert_pstr_eq(json_string_value(json_object_get(only_gap(&fixture), "blocked_in")),
                          memory ? "launch_call" : "pageable_copy");
    }
}

TEST(a_gap_after_a_sync_says_that_the_queue_was_drained)
{
    struct fixture fixture;
    begin(&fixture);
    add_call(&fixture, .name = "cudaDeviceSynchronize", .start = US(10), .end = US(105));
    const json_t *gap = launched_late(&fixture);
    ck_assert(is_unknown(gap, "blocked_in"));
    ck_assert_str_eq(text_at(gap, "drained_by"), "cudaDeviceSynchronize");
}

TEST(work_that_was_launched_in_time_waits_for_latency_a_stream_or_the_unknown)
{
    static const struct {
        int64_t start_us, stream;
        bool waits;
        const char *cause;
    } cases[] = {{103, 7, false, "launch"},
                 {103, 8, false, "stream"},
                 {1000, 8, true, "stream"},
                 {1000, 8, false, "unknown"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct fixture fixture;
        begin(&fixture);
        if (cases[i].waits)
            add_call(&fixture, .name = "cudaStreamWaitEvent_v3020", .start = US(10), .end = US(11));
        add_launch(&fixture, US(20), .name = "second", .start = US(cases[i].start_us),
                   .end = US(1100), .stream = cases[i].stream);
        ck_assert_str_eq(text_at(only_gap(&fixture), "cause"), cases[i].cause);
    }
}

TEST(a_gap_before_work_without_a_launch_is_unknown)
{
    struct fixture fixture;
    begin(&fixture);
    add_range(&fixture, .name = "eval", .start = US(90), .end = US(1050));
    add_kernel(&fixture, .name = "second", .start = US(1000), .end = US(1100));
    const json_t *gap = only_gap(&fixture);
    ck_assert_str_eq(text_at(gap, "cause"), "unknown");
    ck_assert_str_eq(text_at(gap, "nvtx"), "eval");
}

TEST(an_idle_autograd_thread_passes_the_blame_to_its_main_thread)
{
    struct fixture fixture;
    begin(&fixture);
    fixture_sql(&fixture, "INSERT INTO ThreadNames VALUES (%" PRId64 ", 0, %" PRId64 ")",
                fixture_string(&fixture, "pt_autograd_0"), fixture_global_tid(FIXTURE_PID, 140));
    add_range(&fixture, .name = "loss", .start = US(110), .end = US(950));
    add_call(&fixture, .name = "cudaMalloc", .start = US(120), .end = US(940));
    add_os(&fixture, .name = "pthread_cond_wait", .start = 0, .end = US(980), .tid = 140);
    add_launch(&fixture, US(995), .name = "second", .start = US(1000), .end = US(1100), .tid = 140);
    const json_t *gap = only_gap(&fixture);
    ck_assert_str_eq(text_at(gap, "call"), "cudaMalloc");
    ck_assert_str_eq(text_at(gap, "nvtx"), "loss");
}

TEST(a_gaps_range_is_the_users_wrapper_but_never_the_step_that_launches_work)
{
    struct fixture fixture;
    begin(&fixture);
    add_range(&fixture, .name = "step 1", .start = US(100), .end = US(998));
    add_range(&fixture, .name = "load", .start = US(110), .end = US(990));
    add_range(&fixture, .name = "library::next", .start = US(120), .end = US(980));
    add_range(&fixture, .name = "brief", .start = US(500), .end = US(600));
    ck_assert_str_eq(text_at(launched_late(&fixture), "nvtx"), "step 1 > load");
    const json_t *totals = json_of("report", "gaps", "gap.sqlite", "--by", "range");
    ck_assert_str_eq(column_of(totals, "name"), "load, step #, (outside any range)");
    ck_assert_str_eq(column_of(totals, "duration_ns"), "880000, 18000, 2000");
}

TEST(a_scope_never_makes_a_gap_and_its_minimum_duration_is_the_gaps)
{
    sample_write(SAMPLE);
    const json_t *all = json_of("report", "gaps", SAMPLE, "--gpu", "0");
    ck_assert_int_eq(sum_of(all, "duration_ns"), (268 - 5 - 3 * 32) * MILLISECOND_NS);
    ck_assert_str_eq(
        column_of(json_of("report", "gaps", SAMPLE, "--filter", "relu"), "duration_ns"),
        "2000000, 2000000, 2000000");
    ck_assert_str_eq(
        column_of(json_of("report", "gaps", SAMPLE, "--gpu", "0", "--min-duration", "17ms"),
                  "duration_ns"),
        "50000000, 50000000");
    ck_assert_str_eq(
        column_of(json_of("report", "gaps", SAMPLE, "--gpu", "0", "--trim", "1.08", "1.09"),
                  "duration_ns"),
        "10000000");
}
