/* Groups as users meet them: in exports, reports, digests and the heat map. */
#include "input/load.h"
#include "job/job.h"
#include "support/inspect.h"
#include "support/job.h"
#include "support/sim.h"

#define SPLIT_JOB JOB, "j/rank6.sqlite", "j/rank7.sqlite"

/* Tensor groups 0-1 and so on, data-parallel groups 0, 2 and so on, and sends from 0 to 4. */
#define write_split_job(...) \
    run_well("demo", "--tensor", "2", "--pipeline", "2", "--steps", "4", "-o", "j", __VA_ARGS__)

static const json_t *group_of(const json_t *result, const char *ranks)
{
    return row_where(result, "ranks", ranks);
}

TEST(the_delay_of_a_slow_gpu_is_followed_through_all_kinds_of_group)
{
    write_split_job("--straggler", "5");
    const json_t *groups = json_of("report", "ranks", SPLIT_JOB, "--by", "group");
    ck_assert_uint_eq(rows_in(groups), 12);
    ck_assert_int_eq(integer_at(groups, "unmatched"), 0);
    ck_assert_int_eq(integer_at(groups, "straggler"), 5);
    assert_contains(text_at(groups, "summary"), "which waited for rank 5");
    ck_assert_int_eq(integer_at(group_of(groups, "0, 2"), "last_rank"), 0);
    ck_assert_int_eq(integer_at(group_of(groups, "0, 2"), "straggler"), 5);
    ck_assert_str_eq(text_at(group_of(groups, "1, 5"), "kind"), "send_recv");
    ck_assert(is_unknown(group_of(groups, "6-7"), "straggler"));

    const json_t *ranks = json_of("report", "ranks", SPLIT_JOB, "--by", "rank");
    ck_assert_int_eq(sum_of(groups, "wait_ns"), sum_of(ranks, "wait_ns"));
    ck_assert_int_eq(sum_of(groups, "transfer_ns"), sum_of(ranks, "transfer_ns"));
    ck_assert_int_eq(sum_of(groups, "late_ns"), sum_of(ranks, "late_ns"));

    const json_t *kernels = json_of("report", "nccl", SPLIT_JOB, "--rank", "4");
    ck_assert_int_eq(sum_of(kernels, "wait_ns") + sum_of(kernels, "transfer_ns"),
                     sum_of(kernels, "total_ns"));
    ck_assert_int_eq(integer_at(group_of(kernels, "4, 6"), "count"), 4);

    const json_t *finding = row_where(json_of("diagnose", SPLIT_JOB), "rule", "straggler");
    ck_assert_int_eq(integer_at(finding, "rank"), 5);

    run_well("digest", SPLIT_JOB, "-o", "d");
    ck_assert(json_equal(groups, json_of("report", "ranks", "d", "--by", "group")));
    const char *screen = output_of("render", "d", "--keys", "Up");
    assert_contains(line_with(screen, "its groups:"), "ranks 4-5");
    assert_contains(line_with(screen, "rank 4 · step"), "held up by rank 5");
}

TEST(the_bubbles_of_a_balanced_pipeline_are_waiting_and_make_no_straggler)
{
    write_split_job("--balanced");
    const json_t *result = json_of("report", "ranks", SPLIT_JOB, "--by", "group");
    const json_t *pair = group_of(result, "0, 4");
    ck_assert(is_unknown(result, "straggler") && is_unknown(pair, "straggler"));
    /* The demo's sends take 900 µs, to within 4%, on both sides. */
    int64_t sends = integer_at(pair, "collectives");
    ck_assert_int_lt(llabs(integer_at(pair, "transfer_ns") - 2 * sends * US(900)), sends * US(72));
    ck_assert_int_gt(integer_at(pair, "wait_ns"), integer_at(pair, "transfer_ns"));
    assert_contains(complaint_of(2, "demo", "--tensor", "4", "--ranks", "6", "-o", "k"),
                    "multiple");
}

/* Gives how many of a profile's communication kernels touch the window. */
static int check_kernels(const struct job *whole, const struct job *part,
                         const struct profile *profile, struct span window)
{
    int count = 0;
    for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id++) {
        struct collective_match match;
        struct collective_match same;
        struct span span = event_span(work);
        bool communicates = event_class_of(work)->activity == ACTIVITY_NCCL;
        require(event_span(event_link(work)).end_ns <= span.start_ns);
        require_equal(job_find_match(whole, work, &match), communicates);
        if (!communicates)
            continue;
        require(span.start_ns <= match.last_ns && match.last_ns < span.end_ns && !match.is_eager);
        if (!span_touches(span, window))
            require(!job_find_match(part, work, &same));
        if (!span_contains(window, span))
            continue;
        require(job_find_match(part, work, &same));
        require(same.last == match.last && same.last_event == match.last_event &&
                same.last_ns == match.last_ns);
        count++;
    }
    return count;
}

TEST(each_kernel_finds_its_match_in_the_whole_job_and_in_a_window_of_it)
{
    static const char *const paths[] = {SPLIT_JOB};
    struct trace trace = {0};
    struct job whole;
    struct job part;
    struct span window = {MS(500), MS(700)};
    write_split_job("--straggler", "2");
    for (size_t i = 0; i < LENGTH(paths); i++)
        trace_add(&trace,
                  input_load(paths[i], NULL, &(struct load_options){.threads = 1}, ERROR_IGNORED));
    job_refine_clocks(&trace);
    ck_assert(
        job_of_trace(&whole, &trace, &(struct digest_options){.calls_only = true}, ERROR_IGNORED));
    ck_assert(job_of_trace(&part, &trace,
                           &(struct digest_options){.calls_only = true, .window = window},
                           ERROR_IGNORED));
    vec_each (profile, &trace.profiles)
        ck_assert_int_gt(check_kernels(&whole, &part, *profile, window), 10);
    job_free(&whole);
    job_free(&part);
    trace_free(&trace);
}

/* NCCL's payload: a head, and then the communicator, the size and the peer. */
static void add_named_call(struct fixture *fixture, const char *name, int device, int communicator,
                           int peer, struct span span)
{
    int64_t at = span.start_ns - 100 - device;
    add_range(fixture, .name = name, .start = at - 2, .end = at + 3, .pid = 100 + device,
              .domain = 1);
    fixture_sql(fixture,
                "UPDATE NVTX_EVENTS SET binaryData = x'0100000000000000"
                "0900000100000000"
                "1400000000000000"
                "2000000000000000"
                "%02X000000000000F0"
                "4000000000000000"
                "%02X000000' WHERE start = %lld",
                (unsigned)communicator, (unsigned)peer, (long long)at - 2);
    add_launch(fixture, at,
               .name = strcmp(name, "ncclAllReduce") ? "ncclDevKernel_SendRecv"
                                                     : "ncclDevKernel_AllReduce",
               .start = span.start_ns, .end = span.end_ns, .device = device, .pid = 100 + device);
}

TEST(payloads_tell_groups_in_lockstep_apart_and_pair_a_send_that_did_not_wait)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    fixture_sql(&fixture,
                "CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES (domainId, schemaId, type, name, offset);"
                "INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES"
                " (1, 16777225, 18, 'NCCL communicator ID', NULL),"
                " (1, 16777225, 22, 'Message size [bytes]', 8), (1, 16777225, 5, 'Peer rank', 16)");
    for (int device = 0; device < 4; device++)
        add_named_call(&fixture, "ncclAllReduce", device, 1 + device % 2, 0,
                       (struct span){MS(1 + device * device), MS(12)});
    add_named_call(&fixture, "ncclSend", 0, 3, 1, (struct span){MS(20), MS(20) + US(10)});
    add_named_call(&fixture, "ncclRecv", 3, 3, 0, (struct span){MS(25), MS(25) + US(20)});
    fixture_close(&fixture);
    const json_t *result = json_of("report", "ranks", "run.sqlite", "--by", "group");
    ck_assert_uint_eq(rows_in(result), 3);
    ck_assert_int_eq(integer_at(group_of(result, "0, 2"), "wait_ns"), MS(4));
    ck_assert_int_eq(integer_at(group_of(result, "1, 3"), "wait_ns"), MS(8));
    ck_assert_int_eq(integer_at(group_of(result, "0, 3"), "wait_ns"), 0);
    ck_assert_int_eq(integer_at(group_of(result, "0, 3"), "transfer_ns"), US(30));
}

TEST(a_single_collective_has_its_wait_by_the_wall_clock_with_its_uncertainty)
{
    for (int rank = 0; rank < 2; rank++) {
        struct fixture fixture;
        fixture_open(&fixture, rank ? "1.sqlite" : "0.sqlite");
        fixture_sql(&fixture, "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (%lld)",
                    1000LL * SECOND_NS + MS(30) * rank);
        add_kernel(&fixture, .name = "ncclKernel_AllGather", .start = rank ? MS(60) : MS(50),
                   .end = rank ? MS(73) : MS(100));
        fixture_close(&fixture);
    }
    const json_t *result = json_of("report", "ranks", "0.sqlite", "1.sqlite", "--by", "rank");
    ck_assert_int_eq(integer_at(row_at(result, 0), "wait_ns"), MS(40));
    ck_assert_int_eq(integer_at(result, "uncertainty_ns"), MS(3));
    assert_contains(text_at(result, "alignment"), "by the wall clock");
}

/* In each of four rounds, the middle one of three ranks waits 2 ms for rank 0, and 5 ms for rank 2.
 */
TEST(one_wait_of_mpi_for_two_receives_counts_once_for_its_rank)
{
    static const int64_t sends_ms[] = {3, 0, 6};
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    fixture_sql(&fixture,
                "CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, commUid, remoteRank)");
    for (int64_t turn = 0; turn < 12; turn++) {
        int64_t rank = turn % 3;
        int64_t at = MS(10) * (turn / 3 + 1);
        add_kernel(&fixture, .name = "work", .start = at - MS(1), .end = at, .device = rank,
                   .pid = 100 + rank);
        for (int64_t peer = rank == 1 ? 0 : 1; peer < 3; peer += 2)
            fixture_sql(
                &fixture, "INSERT INTO MPI_P2P_EVENTS VALUES (%lld, %lld, %lld, %lld, 1, %lld)",
                at + MS(sends_ms[rank]) + 10LL * peer, at + MS(sends_ms[rank]) + 10LL * peer + 5,
                (long long)fixture_global_tid(100 + rank, 100 + rank),
                (long long)fixture_string(&fixture, rank == 1 ? "MPI_Irecv" : "MPI_Isend"),
                (long long)peer);
        if (rank == 1)
            add_mpi(&fixture, .name = "MPI_Waitall", .start = at + MS(1) + 10, .end = at + MS(7),
                    .pid = 101);
    }
    fixture_close(&fixture);
    const json_t *groups = json_of("report", "ranks", "run.sqlite", "--by", "group");
    ck_assert_int_eq(integer_at(group_of(groups, "0-1"), "wait_ns"), 4 * MS(2));
    ck_assert_int_eq(integer_at(group_of(groups, "1-2"), "wait_ns"), 4 * MS(5));
    const json_t *middle = row_at(json_of("report", "ranks", "run.sqlite", "--by", "rank"), 1);
    ck_assert_int_eq(integer_at(middle, "wait_ns"), 4 * MS(5));
    ck_assert_int_eq(integer_at(middle, "transfer_ns"), 4 * (MS(1) - 10));
}

CORPUS_TEST(real_all_to_alls_are_one_group_with_the_waits_that_sql_gives)
{
    static const char *const names[] = {"nccl-2gpu-before", "nccl-2gpu-after"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const json_t *result = json_of("report", "ranks", corpus_path(names[i]), "--by", "group");
        ck_assert_str_eq(column_of(result, "ranks"), "0-1");
        ck_assert_int_eq(sum_of(result, "wait_ns"),
                         query_integer(corpus_path(names[i]),
                                       "WITH k AS (SELECT start, deviceId, rank() OVER (PARTITION "
                                       "BY deviceId ORDER BY start) n"
                                       " FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = "
                                       "shortName WHERE value LIKE 'nccl%')"
                                       " SELECT sum(abs(a.start - b.start)) FROM k a JOIN k b ON "
                                       "a.n = b.n AND a.deviceId < b.deviceId"));
    }
}

CORPUS_TEST(real_halo_exchanges_are_pairs_with_the_waits_that_sql_gives)
{
    const char *path = corpus_path("stencil-4proc-mpi");
    const json_t *result = json_of("report", "ranks", path, "--by", "collective");
    int64_t last_ns = 0;
    for (size_t i = 0; i < rows_in(result); i++) {
        const json_t *row = row_at(result, i);
        int64_t end_ns = integer_at(row, "start_ns") + integer_at(row, "wait_ns") +
                         integer_at(row, "transfer_ns");
        last_ns = MAX(last_ns, end_ns);
    }
    ck_assert_int_eq(integer_at(result, "matched"), 16 * 6 + 1);
    ck_assert_int_eq(integer_at(result, "groups"), 3 + 1);
    /* Each rank has one Waitall a sweep, and sends once to each neighbour. */
    const char *sql = kept(memory_format(
        "WITH w AS (SELECT start, end, rank, rank() OVER (PARTITION BY rank ORDER BY start) n FROM"
        " (SELECT DISTINCT start, end, globalTid FROM MPI_START_WAIT_EVENTS) JOIN MPI_RANKS USING "
        "(globalTid)),"
        " s AS (SELECT start, end, remoteRank, rank() OVER (PARTITION BY globalTid, remoteRank "
        "ORDER BY start) n"
        " FROM MPI_P2P_EVENTS JOIN StringIds ON id = textId WHERE value = 'MPI_Isend')"
        " SELECT sum(abs(s.start - w.start)) FROM w JOIN s ON s.n = w.n AND s.remoteRank = w.rank"
        " WHERE s.end >= w.start AND w.end <= %lld",
        (long long)last_ns));
    ck_assert_int_eq(sum_of(result, "wait_ns"), query_integer(path, sql));
}
