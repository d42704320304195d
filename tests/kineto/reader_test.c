/* What the events of a trace become. */
#include <sys/stat.h>

#include "support/inspect.h"
#include "traces.h"
#include "tui/driver.h"

#define SHAPES(dimensions, values) \
    "'Input Dims': " dimensions ", 'Input type': ['float', 'float'], 'Concrete Inputs': " values

/* clang-format off */
#define MODEL \
    EVENT("user_annotation", "ProfilerStep#3", 5, 0, 900, "") \
    EVENT("python_function", "/home/someone/train.py(7): main", 5, 0, 900, "") \
    EVENT("python_function", "<built-in function linear of T object at 0x7f00>", 5, 5, 30, "") \
    EVENT("python_function", "torch/nn/hooks.py(3): crossing", 5, 20, 40, "") \
    EVENT("cpu_op", "aten::linear", 5, 9, 20, "'Sequence number': 8") \
    EVENT("cpu_op", "aten::mm", 5, 10, 10, "'Sequence number': 8, " SHAPES("[[100, 200], [200, 50]]", "[]")) \
    LAUNCH(1, 11, "sgemm", 20, 100, "") \
    EVENT("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 6, 500, 50, "'Sequence number': 8") \
    EVENT("cuda_runtime", "cudaLaunchKernel", 6, 510, 1, "'correlation': 2") \
    EVENT("kernel", "dgrad", 7, 520, 30, "'device': 0, 'stream': 7, 'correlation': 2") \
    "{'ph': 'i', 'name': '[memory]', 'pid': 5, 'tid': 5, 'ts': 12, 'args': {'Device Type': 1, 'Device Id': 0, " \
    "'Addr': 777001, 'Bytes': 300, 'Total Allocated': 1300, 'Total Reserved': 4000}},\n" \
    "{'ph': 'i', 'name': '[memory]', 'pid': 5, 'tid': 5, 'ts': 600, 'args': {'Device Type': 1, 'Device Id': 0, " \
    "'Addr': 777002, 'Bytes': -200, 'Total Allocated': 1100, 'Total Reserved': 4000}},\n"
/* clang-format on */

#define HEADER "'host_name': 'secret-node', 'username': 'someone', 'distributedInfo': {'rank': 2},"

TEST(times_keep_their_nanoseconds_and_the_base_may_come_last)
{
    write_trace("t.json", "",
                LAUNCH(1, 1712195495519689.047, "k", 1712195495519699.001, 0.003, "")
                    EVENT("cpu_op", "aten::lost", 5, 0, 1, "")
                        EVENT("cpu_op", "back", 5, 1, -1, ""));
    json_t *info = json_of("info", "t.json");
    require_equal(integer_at(row_at(info, 0), "start_ns"), 9954);
    require_equal(integer_at(row_at(info, 0), "busy_ns"), 3);
    require_equal(integer_at(info, "odd_rows"), 2);
    ck_assert_str_eq(text_at(info, "recorded"), "2024-04-04T01:51:35Z");
    write_text_file("late.json", quoted("{'traceEvents': [" LAUNCH(
                                     1, 2000000, "k", 2000009, 1,
                                     "") "{}], 'baseTimeNanoseconds': 1712195495000000000}"));
    ck_assert_str_eq(text_at(json_of("info", "late.json"), "recorded"), "2024-04-04T01:51:37Z");
}

TEST(old_categories_and_ids_that_are_texts_are_read)
{
    write_trace("t.json", "",
                EVENT("Operator", "Optimizer.step#SGD.step", '5', 0, 9,
                      "'Call stack': '/x/y.py(4): update;run.py(9): <module>'")
                    EVENT("Runtime", "cudaMemcpyAsync", '5', 1, 1,
                          "'correlation': '3'") "{'ph': 'X', 'cat': 'Memcpy', 'name': 'Memcpy HtoD "
                                                "(Pageable -> Device)', 'pid': 1, "
                                                "'tid': 'stream 9', 'ts': 4, 'dur': 2, 'args': "
                                                "{'correlation': 3, 'bytes': 64}},\n" EVENT(
                                                    "xpu_runtime", "other", 5, 1, 1, "")
                                                    EVENT("gpu_user_annotation", "x", 9, 3, 9, ""));
    json_t *copy = row_at(json_of("search", "memcpy", "t.json", "--kind", "memcpy"), 0);
    ck_assert_str_eq(text_at(copy, "name"), "memcpy Host-to-Device");
    ck_assert_str_eq(text_at(copy, "nvtx"), "Optimizer.step#SGD.step");
    require(integer_at(copy, "gpu") == 1 && integer_at(copy, "stream") == 9);
    json_t *syncs = json_of("report", "syncs", "t.json", "--by", "caller");
    ck_assert_str_eq(text_at(row_at(syncs, 0), "blocked_in"), "pageable_copy");
    ck_assert_str_eq(text_at(row_at(syncs, 0), "caller"), "update (y.py:4)");
    assert_contains(text_of_notes(syncs), "not read: 1 of xpu_runtime");
}

TEST(on_rocm_the_call_has_the_size_and_the_device_is_no_index)
{
    write_trace("t.json", "'deviceProperties': [{'id': 0, 'name': 'MI300X', 'warpSize': 64}],",
                EVENT("kernel", "k", 0, 5, 1, "'device': 9, 'stream': 0, 'correlation': 1")
                    EVENT("gpu_memcpy", "Memcpy HtoD (Host -> Device)", 0, 8, 1,
                          "'device': 9, 'correlation': 2")
                        EVENT("cuda_runtime", "hipLaunchKernel", 5, 1, 1,
                              "'correlation': 1, 'grid': [8, 2, 1], 'block': [64, 1, 1]")
                            EVENT("cuda_runtime", "hipMemcpyAsync", 5, 3, 1,
                                  "'correlation': 2, 'size': '2560'"));
    ck_assert_str_eq(text_at(row_at(json_of("info", "t.json"), 0), "name"), "MI300X");
    assert_contains(output_of("report", "kernels", "t.json", "--by", "config"), "8x2x1");
    require_equal(integer_at(row_at(json_of("report", "copies", "t.json"), 0), "bytes"), 2560);
}

TEST(a_sync_record_gives_a_wait_its_stream_also_in_a_cut)
{
    write_trace(
        "t.json", "",
        EVENT("cuda_runtime", "cudaLaunchKernel", 5, 0, 1, "'correlation': 1")
            EVENT("kernel", "remote", 9, 5, 5000, "'device': 1, 'stream': 9, 'correlation': 1")
                EVENT("cuda_runtime", "cudaEventRecord", 5, 2, 1, "'correlation': 2")
                    LAUNCH(3, 4, "early", 10, 10, "")
                        EVENT("cuda_runtime", "cudaStreamWaitEvent", 5, 6, 1, "'correlation': 4")
                            EVENT("cuda_sync", "Stream Wait Event", 7, 6, 1,
                                  "'correlation': 4, 'stream': 7, 'wait_on_stream': 9, "
                                  "'wait_on_cuda_event_record_corr_id': 2")
                                LAUNCH(5, 8, "late", 5010, 10, ""));
    run_well("export", "trace", "t.json", "-o", "cut.json");
    for (const char *const *path = WORDS("t.json", "cut.json"); *path; path++) {
        struct trace trace;
        load_or_fail(&trace, *path, 1);
        const struct profile *profile = trace_first(&trace);
        require_equal(profile->stream_waits.count, 1);
        const struct stream_call *wait = &profile->stream_calls.at[*profile->stream_waits.at];
        require_equal(profile->streams.at[wait->stream].id, 7);
        require_equal(event_correlation((struct event){profile, wait->record}), 2);
        trace_free(&trace);
    }
}

static int64_t flops_of(const char *name, const char *dimensions, const char *values)
{
    static int files;
    const char *path = kept(memory_format("%d.json", files++));
    write_trace(path, "",
                kept(memory_format(EVENT("cpu_op", "%s", 5, 0, 9, SHAPES("%s", "%s"))
                                       LAUNCH(1, 1, "k", 5, 1, ""),
                                   name, dimensions, values)));
    json_t *row = row_at(json_of("report", "operators", path), 0);
    return is_unknown(row, "flops") ? -1 : integer_at(row, "flops");
}

TEST(flops_follow_from_the_recorded_inputs_or_are_unknown)
{
    require_equal(flops_of("aten::addmm", "[[5], [2, 3], [3, 5]]", "[]"), 2 * 2 * 3 * 5);
    require_equal(flops_of("aten::bmm", "[[7, 2, 3], [7, 3, 5]]", "[]"), 2 * 7 * 2 * 3 * 5);
    const char *image = "[[2, 3, 224, 224], [64, 3, 7, 7], [], [], []]";
    const int64_t forward = INT64_C(2) * 2 * 64 * 112 * 112 * 3 * 7 * 7;
    require_equal(
        flops_of("aten::cudnn_convolution", image, "['', '', '[3, 3]', '[2, 2]', '[1, 1]']"),
        forward);
    require_equal(flops_of("aten::cudnn_convolution", image, "[]"), -1);
    require_equal(flops_of("aten::convolution_backward",
                           "[[2, 64, 112, 112], [2, 3, 224, 224], [64, 3, 7, 7]]",
                           "['', '', '', '', '', '', '', 'False', '', '1', '[False, True, True]']"),
                  forward);
    const char *heads = "[[2, 128, 4, 64], [2, 128, 4, 64], [2, 128, 4, 64]]";
    require_equal(flops_of("aten::_flash_attention_forward", heads,
                           "['', '', '', '', '', '128', '128', '0.', 'False']"),
                  4 * 2 * 4 * 128 * 128 * 64);
    require_equal(flops_of("aten::_flash_attention_forward", heads,
                           "['', '', '', '', '', '', '', '0.', 'True', 'False', '', '32']"),
                  -1);
    require_equal(flops_of("aten::_flash_attention_forward", heads,
                           "['', '', '', '', '', '128', '128', '0.', 'True']"),
                  2 * 2 * 4 * 128 * 128 * 64);
    require_equal(flops_of("aten::relu", "[[2, 3]]", "[]"), -1);
}

static void check_model(const char *path)
{
    json_t *row = row_where(json_of("report", "operators", path), "name", "aten::mm");
    ck_assert_str_eq(text_at(row, "shapes"), "float[100, 200], float[200, 50]");
    require(integer_at(row, "gpu_ns") == 100000 && integer_at(row, "flops_per_s") == 20000000000);
    row = row_at(json_of("report", "memory", path), 0);
    require_equal(integer_at(row, "peak_bytes"), 1300);
    json_t *info = json_of("info", path);
    require_equal(integer_at(json_object_get(info, "counts"), "python"), 3);
    require_equal(integer_at(row_at(info, 0), "rank"), 2);
    require_equal(integer_at(row_at(json_of("report", "iterations", path), 0), "kernels"), 2);
    row = row_where(json_of("report", "samples", path), "name", "main");
    require_equal(integer_at(row, "total"), 900 / 20);
}

TEST(a_cut_and_a_baseline_give_the_same_answers_without_what_is_private)
{
    write_trace("t.json", HEADER, MODEL);
    check_model("t.json");
    check_model("t.json"); /* from the cache */
    run_well("export", "trace", "t.json", "-o", "cut.json");
    check_model("cut.json");
    json_t *valid = json_load_file("cut.json", 0, NULL);
    require(json_array_size(json_object_get(valid, "traceEvents")) > 10);
    json_decref(valid);
    for (const char *const *secret = WORDS("someone", "secret-node", "77700", "0x7f"); *secret;
         secret++)
        require(has_bytes("t.json", *secret) && !has_bytes("cut.json", *secret));
    setenv("NSYSCOPE_BASELINES", "kept", true);
    run_well("baseline", "save", "main", "t.json");
    check_model("kept/main/main.0.json.gz");
}

TEST(details_give_shapes_and_the_stack_and_o_leads_to_the_backward_pass_and_back)
{
    struct driver driver;
    write_trace("t.json", HEADER, MODEL);
    driver_open(&driver, WORDS("t.json"));
    const char *screen = driver_press(&driver, "/ aten::mm Enter Escape Enter");
    assert_contains(line_with(screen, "shapes"), "float[100, 200]");
    assert_contains(line_with(screen, "stack"), "linear");
    assert_contains(screen, "main (train.py:7)");
    assert_lacks(screen, "NVTX");
    driver_press(&driver, "q o");
    assert_contains(event_name(driver.viewer.view.cursor.event), "MmBackward0");
    driver_press(&driver, "o");
    ck_assert_str_eq(event_name(driver.viewer.view.cursor.event), "aten::mm");
    driver_close(&driver);
}

TEST(commands_that_need_sqlite_name_what_to_use_instead)
{
    write_trace("t.json", HEADER, MODEL);
    assert_contains(complaint_of(2, "sql", "t.json", "SELECT 1"), "export csv");
    assert_contains(complaint_of(2, "export", "sqlite", "t.json", "-o", "x"), "export trace");
    assert_contains(complaint_of(2, "export", "csv", "t.json", "-o", "t.json"), "t.json");
    assert_lacks(output_of("doctor", "t.json"), "nsys export");
    for (int i = 0; i < 2; i++) /* what Perfetto gets is no profile, and may be written over */
        run_well("export", "perfetto", "t.json", "-o", "perfetto.json");
}

#define COLLECTIVE(id, ts, end, group)                                                           \
    LAUNCH(id, ts, "ncclDevKernel_Generic", ts, end,                                             \
           ", 'Collective name': '_allgather_base', 'In msg nelems': 10, 'Out msg nelems': 20, " \
           "'dtype': 'BFloat16', 'Process Group Name': '" group "'")

TEST(a_folder_of_ranks_is_a_job_whose_groups_are_its_process_groups)
{
    require(mkdir("job", 0777) == 0);
    write_trace("job/b.json", "'distributedInfo': {'rank': 0, 'world_size': 2},",
                COLLECTIVE(1, 1700000000000000, 900, "3")
                    COLLECTIVE(2, 1700000000002000, 100, "4"));
    write_trace("job/a.json", "'distributedInfo': {'rank': 1, 'world_size': 2},",
                COLLECTIVE(1, 1700000000000800, 100, "3")
                    COLLECTIVE(2, 1700000000002000, 100, "4"));
    json_t *rows = json_of("report", "ranks", "job", "--by", "rank");
    require_equal(integer_at(row_at(rows, 0), "wait_ns"), 800000);
    assert_contains(column_of(json_of("report", "ranks", "job", "--by", "group"), "source"),
                    "communicator");
    json_t *row = row_at(json_of("report", "nccl", "job", "--rank", "1"), 0);
    ck_assert_str_eq(text_at(row, "collective"), "AllGather");
    require_equal(sum_of(json_of("report", "nccl", "job", "--rank", "1"), "bytes"), 40);
    copy_file("job/a.json", "job/again.json");
    assert_contains(complaint_of(3, "info", "job"), "one trace of each rank");
}

TEST(the_demo_as_a_trace_has_the_steps_of_its_export)
{
    run_well("demo", "--steps", "14", "--ranks", "2", "-o", "exports");
    run_well("demo", "--steps", "14", "--ranks", "2", "--trace", "-o", "traces");
    ck_assert_str_eq(
        column_of(json_of("report", "iterations", "traces/rank0.json.gz"), "period_ns"),
        column_of(json_of("report", "iterations", "exports/rank0.sqlite"), "period_ns"));
    json_t *diff = json_of("diff", "exports/rank0.sqlite", "traces/rank0.json.gz");
    ck_assert_str_eq(text_at(diff, "verdict"), "same");
    assert_contains(text_of_notes(diff), "a PyTorch trace");
    run_well("demo", "--steps", "2", "-o", "traces/rank0.json.gz");
}

TEST(an_engines_ranges_are_steps_whatever_sizes_their_names_have)
{
    write_trace("t.json", "",
                EVENT("user_annotation", "execute_context_1(888)_generation_0(0)", 5, 0, 50,
                      "") LAUNCH(1, 1, "prefill", 5, 40, "")
                    EVENT("user_annotation", "execute_context_0(0)_generation_1(1)", 5, 60, 50, "")
                        LAUNCH(2, 61, "decode", 65, 4, ""));
    ck_assert_str_eq(column_of(json_of("report", "iterations", "t.json"), "index"), "0, 1");
}

TEST(methods_of_one_name_are_apart_and_a_cut_has_no_folder_or_address)
{
    write_trace("t.json", "",
                EVENT("python_function", "m.py(7): forward", 5, 0, 1000, "")
                    EVENT("python_function", "m.py(40): forward", 5, 1000, 3000, "")
                        EVENT("user_annotation", "load /home/someone/a.tar x/y", 5, 0, 9,
                              "'Call stack': '<built-in method a of b object at 0x7f12>'"));
    ck_assert_str_eq(column_of(json_of("report", "samples", "t.json"), "line"), "40, 7");
    run_well("export", "trace", "t.json", "-o", "cut.json");
    assert_contains(text_of_file("cut.json"), "load a.tar x/y");
    assert_lacks(text_of_file("cut.json"), "0x7f12");
    run_well("bookmark", "add", "b", "t.json", "--trim", "0", "1ms");
    ck_assert_str_eq(text_of_notes(json_of("info", "t.json", "t.json.nsyscope")),
                     text_of_notes(json_of("info", "t.json")));
    run_well("demo", "--ncu", "-o", "demo.ncu-rep");
    run_well("ncu", "attach", "t.json.nsyscope", "demo.ncu-rep");
}
