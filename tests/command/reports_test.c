#include <inttypes.h>

#include "support/program.h"
#include "support/sample.h"

#define MS(ms) (MILLISECOND_NS * (ms))

TEST(overlap_by_iteration_tiles_the_gpus_time)
{
    run_well("demo", "--steps", "14", "-o", "demo.sqlite");
    const json_t *whole = json_of("report", "overlap", "demo.sqlite");
    const json_t *steps = json_of("report", "overlap", "demo.sqlite", "--by", "iteration");
    static const char *const keys[] = {"span_ns", "busy_ns",    "compute_ns", "nccl_ns",
                                       "copy_ns", "overlap_ns", "idle_ns"};
    ck_assert_uint_eq(rows_in(steps), 28);
    for (size_t i = 0; i < LENGTH(keys); i++)
        ck_assert_int_eq(sum_of(steps, keys[i]), sum_of(whole, keys[i]));
    /* The first GPU's loader is 71 ms late in step 12, and the second waits for it in NCCL. */
    ck_assert_int_gt(integer_at(row_at(steps, 24), "idle_ns"), MS(60));
    ck_assert_int_gt(integer_at(row_at(steps, 25), "exposed_nccl_ns"), MS(30));
    const json_t *one = json_of("report", "overlap", "demo.sqlite", "--iteration", "12");
    for (size_t i = 0; i < LENGTH(keys); i++)
        ck_assert_int_eq(integer_at(row_at(one, 0), keys[i]),
                         integer_at(row_at(steps, 24), keys[i]));
}

TEST(a_window_clips_a_kernels_total_but_not_its_median)
{
    sample_write(SAMPLE);
    const json_t *result = json_of("report", "kernels", SAMPLE, "--trim", "1.025", "1.033");
    ck_assert_str_eq(column_of(result, "total_ns"), "5000000, 1000000");
    ck_assert_str_eq(column_of(result, "median_ns"), "10000000, 2000000");
    ck_assert_str_eq(text_at(row_at(result, 0), "name"), SAMPLE_GEMM);
    ck_assert_str_eq(text_at(row_at(result, 0), "grid"), "64x2x1");
    ck_assert_double_eq_tol(real_at(row_at(result, 0), "share"), 5.0 / 6, 1e-6);
    ck_assert(is_unknown(row_at(result, 0), "occupancy"));
    ck_assert_str_eq(
        column_of(json_of("report", "kernels", SAMPLE, "--by", "launch", "--limit", "4"), "nvtx"),
        "step 0 > backward, step 1 > backward, step 2 > backward, step 0 > forward");
}

TEST(ranges_merge_by_name_with_the_work_that_they_launched)
{
    sample_write(SAMPLE);
    const json_t *result = json_of("report", "nvtx", SAMPLE);
    ck_assert_str_eq(column_of(result, "name"), "step #, backward, forward");
    ck_assert_str_eq(column_of(result, "total_ns"), "270000000, 120000000, 60000000");
    ck_assert_str_eq(column_of(result, "gpu_ns"), "115000000, 75000000, 36000000");
    ck_assert_double_eq_tol(real_at(row_at(result, 0), "share"), 270.0 / 290, 1e-6);
}

static void add_nccl_call(struct fixture *fixture, const char *name, int64_t start, int64_t bytes)
{
    add_range(fixture, .name = name, .start = start, .end = start + 5, .domain = 1);
    /* As nsys 2026.1 exports it: domain, schema, size and offset, and then the payload. */
    if (bytes)
        fixture_sql(fixture,
                    "UPDATE NVTX_EVENTS SET binaryData = x'0100000000000000"
                    "0900000100000000"
                    "1800000000000000"
                    "2000000000000000"
                    "44332211DDCCBBAA"
                    "%02X00000000000000"
                    "0300000000000000' WHERE start = %" PRId64,
                    (unsigned)bytes, start);
}

TEST(a_collective_is_named_and_sized_by_the_ranges_around_its_launch)
{
    struct fixture fixture;
    fixture_open(&fixture, "nccl.sqlite");
    fixture_sql(&fixture,
                "CREATE TABLE NVTX_PAYLOAD_SCHEMA_ENTRIES (domainId, schemaId, type, name, offset);"
                "INSERT INTO NVTX_PAYLOAD_SCHEMA_ENTRIES VALUES (1, 16777225, 18, 'NCCL "
                "communicator ID', NULL),"
                " (1, 16777225, 22, 'Message size [bytes]', 8)");
    add_nccl_call(&fixture, "ncclReduceScatter", 10, 200);
    add_launch(&fixture, 11, .name = "ncclDevKernel_Generic", .start = 1000, .end = 1400);
    add_launch(&fixture, 20, .name = "gemm", .start = 900, .end = 1100, .stream = 8);
    add_range(&fixture, .name = "nccl:all_to_all, op_id = 4", .start = 90, .end = 190);
    static const char *const group[] = {"ncclGroupStart", "ncclSend", "ncclRecv",
                                        "ncclSend",       "ncclRecv", "ncclGroupEnd"};
    for (int64_t i = 0; i < 6; i++)
        add_nccl_call(&fixture, group[i], 100 + 10 * i, i % 5 ? 30 : 0);
    add_launch(&fixture, 151, .name = "ncclDevKernel_SendRecv", .start = 2000, .end = 2300);
    add_launch(&fixture, 300, .name = "ncclKernel_AllReduce_RING_LL_Sum_float", .start = 3000,
               .end = 3100);
    fixture_close(&fixture);

    const json_t *result = json_of("report", "nccl", "nccl.sqlite");
    ck_assert_str_eq(column_of(result, "collective"), "ReduceScatter, AllToAll, AllReduce");
    ck_assert_str_eq(column_of(result, "source"), "nccl_range, pytorch_range, kernel_name");
    ck_assert_str_eq(column_of(result, "exposed_ns"), "300, 300, 100");
    ck_assert_int_eq(integer_at(row_at(result, 0), "bytes_per_second"), 500000000);
    ck_assert_int_eq(integer_at(row_at(result, 1), "bytes"), 60);
    ck_assert(is_unknown(row_at(result, 2), "bytes") &&
              is_unknown(row_at(result, 2), "bytes_per_second"));
}

TEST(a_size_is_also_read_from_a_json_payload)
{
    run_well("demo", "--steps", "2", "-o", "demo.sqlite");
    ck_assert_int_eq(sum_of(json_of("report", "nccl", "demo.sqlite", "--gpu", "0"), "bytes"),
                     query_integer("demo.sqlite", "SELECT sum(json_extract(jsonText, '$.\"Message "
                                                  "size [bytes]\"')) / 2 FROM NVTX_EVENTS"));
}

TEST(threads_that_wait_together_each_have_their_own_share)
{
    struct fixture fixture;
    fixture_open(&fixture, "sync.sqlite");
    for (int64_t tid = 1; tid <= 3; tid++) {
        add_range(&fixture, .name = "log", .start = 0, .end = 1000, .tid = tid);
        add_range(&fixture, .name = "aten::item", .start = 50, .end = 950, .tid = tid);
        add_call(&fixture, .name = "cudaStreamSynchronize", .start = 100, .end = 900, .tid = tid);
        add_call(&fixture, .name = "cuStreamSynchronize", .start = 110, .end = 890, .tid = tid);
    }
    fixture_close(&fixture);
    const json_t *result = json_of("report", "syncs", "sync.sqlite");
    ck_assert_str_eq(column_of(result, "total_ns"), "800, 800, 800");
    ck_assert_str_eq(column_of(result, "nvtx"), "log, log, log");
    ck_assert_double_eq_tol(real_at(row_at(result, 0), "share"), 0.8, 1e-9);
}

TEST(launches_have_a_delay_a_queue_and_runs_of_tiny_kernels)
{
    struct fixture fixture;
    fixture_open(&fixture, "tiny.sqlite");
    add_launch(&fixture, 0, .name = "long", .start = 1, .end = 100000);
    for (int64_t i = 0; i < 21; i++) /* the eleventh is not tiny, and the last comes too late */
        add_launch(&fixture, 10 + i, .name = "tiny",
                   .start = 100000 + 20000 * i + (i == 20) * MS(2),
                   .end = 100000 + 20000 * i + (i == 20) * MS(2) + (i == 10 ? 10000 : 2000));
    fixture_close(&fixture);
    const json_t *stream = row_at(json_of("report", "launches", "tiny.sqlite"), 0);
    ck_assert_int_eq(integer_at(stream, "tiny"), 20);
    ck_assert_int_eq(integer_at(stream, "depth_max"), 21);
    ck_assert_int_eq(integer_at(stream, "delay_p95_ns"), 100000 + 20000 * 19 - 30);
    const json_t *runs = json_of("report", "launches", "tiny.sqlite", "--by", "run");
    ck_assert_str_eq(column_of(runs, "kernels"), "10");
    ck_assert_str_eq(column_of(runs, "idle_ns"), "162000");
    ck_assert_str_eq(
        column_of(json_of("report", "launches", "tiny.sqlite", "--by", "kernel"), "count"),
        "1, 21");
}

TEST(mfu_goes_by_the_gpus_time_and_refuses_the_impossible)
{
    sample_write(SAMPLE);
    const json_t *step = json_of("report", "mfu", SAMPLE, "--gpu", "0", "--iteration", "1",
                                 "--flops", "1T", "--peak-tflops", "100");
    ck_assert_str_eq(column_of(step, "time_ns"), "100000000, 32000000, 32000000");
    ck_assert_double_eq_tol(real_at(row_at(step, 0), "mfu"), 0.1, 1e-9);
    const json_t *forward = json_of("report", "mfu", SAMPLE, "--gpu", "0", "--nvtx", "forward",
                                    "--flops", "1.3T", "--peak-tflops", "100");
    ck_assert_str_eq(column_of(forward, "time_ns"), "14000000, 12000000, 12000000");
    ck_assert(is_unknown(row_at(forward, 1), "mfu"));
    assert_contains(text_of_notes(forward), "impossible");
    const json_t *unknown =
        json_of("report", "mfu", SAMPLE, "--parameters", "1B", "--tokens", "100");
    ck_assert(is_unknown(row_at(unknown, 0), "mfu"));
    assert_contains(text_of_notes(unknown), "estimated 6 × parameters × tokens = 6e+11");
    assert_contains(complaint_of(2, "report", "mfu", SAMPLE, "--flops", "lots"),
                    "not a number above 0");
    assert_contains(complaint_of(2, "report", "mfu", SAMPLE, "--tokens", "5"), "both");
}

TEST(the_stats_reports_have_nvidias_columns_and_decimals)
{
    sample_write(SAMPLE);
#define CSV(name) output_of("report", name, SAMPLE, "--format", "csv")
    assert_contains(
        CSV("cuda_gpu_kern_sum"),
        "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name\n"
        "54.1,60000000,3,20000000.0,20000000.0,20000000,20000000,0.0,wgrad\n");
    assert_contains(CSV("cuda_api_sum"), "\n92.3,12,12,1.0,1.0,1,1,0.0,cudaLaunchKernel\n");
    assert_contains(CSV("cuda_gpu_mem_time_sum"),
                    "\n20.0,1000000,1,1000000.0,1000000.0,1000000,1000000,0.0,[CUDA memset]\n");
    assert_contains(CSV("cuda_gpu_mem_size_sum"),
                    "\n0.004,1,0.004,0.004,0.004,0.004,0.000,[CUDA memcpy Host-to-Device]\n");
    assert_contains(
        CSV("nvtx_sum"),
        "\n26.7,120000000,3,40000000.0,40000000.0,40000000,40000000,0.0,PushPop,:backward\n");
    assert_contains(CSV("nvtx_gpu_proj_sum"), "\n:forward,PushPop,42000000,60000000,3,14000000.0,"
                                              "14000000.0,14000000,14000000,0.0,6,2.0,1.0,0.0\n");
    assert_contains(CSV("nvtx_gpu_proj_sum"), "\n:step "
                                              "0,PushPop,75000000,90000000,1,75000000.0,75000000.0,"
                                              "75000000,75000000,0.0,5,5.0,0.0,2.0\n");
    assert_contains(CSV("nvtx_kern_sum"), "Kernel "
                                          "Name\n:backward,PushPop,100,100,3,3,60000000,20000000.0,"
                                          "20000000.0,20000000,20000000,0.0,wgrad\n");
    assert_contains(CSV("cuda_kern_exec_sum"), "Kernel "
                                               "Name\n100,100,1,3,3,33000000.0,33000000.0,33000000,"
                                               "33000000,0.0,1.0,1.0,1,1,0.0,27999999.0,");
}

TEST(where_nsys_stats_is_wrong_the_reports_are_right)
{
    struct fixture fixture;
    fixture_open(&fixture, "odd.sqlite");
    add_range(&fixture, .name = "say \"hi\"\n", .start = 0, .end = 100);
    add_range(&fixture, .name = "twin", .start = 0, .end = 100);
    add_call(&fixture, .name = "cudaGraphLaunch", .start = 10, .end = 20, .correlation = 9);
    add_kernel(&fixture, .name = "node", .start = 30, .end = 40, .correlation = 9);
    add_kernel(&fixture, .name = "node", .start = 50, .end = 60, .correlation = 9);
    fixture_close(&fixture);
    const char *csv = output_of("report", "nvtx_gpu_proj_sum", "odd.sqlite", "--format", "csv");
    assert_contains(csv,
                    "\":say \"\"hi\"\"\n\",PushPop,30,100,1,30.0,30.0,30,30,0.0,2,2.0,0.0,1.0\n");
    assert_contains(csv, ":twin,PushPop,30,100,1,30.0,30.0,30,30,0.0,2,2.0,1.0,0.0\n");
}

TEST(a_report_is_the_same_with_or_without_a_cache_and_on_any_number_of_threads)
{
    struct fixture fixture;
    sample_open(&fixture, SAMPLE);
    for (int64_t i = 0, at = 2000000000; i < 7000; i++, at += 100) {
        add_range(&fixture, kept(memory_format("op, op_id = %" PRId64, i)), .start = at,
                  .end = at + 90);
        add_launch(&fixture, at + 10, "gemm", at + 20, at + 80, .correlation = 1000000 + i);
    }
    fixture_close(&fixture);
    static const char *const names[] = {"cuda_gpu_kern_sum", "nvtx_kern_sum", "nvtx_gpu_proj_sum"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *fresh = output_of("report", names[i], SAMPLE, "--format", "json", "--no-cache");
        run_well("info", SAMPLE);
        ck_assert(!strcmp(fresh, output_of("report", names[i], SAMPLE, "--format", "json",
                                           "--threads", "1", "--limit", "99999")));
    }
    ck_assert_uint_gt(rows_in(json_of("report", "nvtx_kern_sum", SAMPLE)), 7000);
}

TEST(copies_are_listed_one_by_one_from_the_largest)
{
    struct fixture fixture;
    fixture_open(&fixture, "copies.sqlite");
    add_copy(&fixture, .start = 0, .end = 1000, .bytes = 500, .type = 1);
    add_copy(&fixture, .start = 2000, .end = 3000, .bytes = 4000, .type = 2);
    fixture_close(&fixture);
    json_t *copies = json_of("report", "copies", "copies.sqlite", "--by", "copy");
    ck_assert_str_eq(column_of(copies, "start_ns"), "2000, 0");
    ck_assert_str_eq(column_of(copies, "bytes_per_second"), "4000000000, 500000000");
}
